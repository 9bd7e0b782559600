const HOLDS_MS = 5000;
const GROWTH = 1.5;

/** How many connections the server has room for. It rises again in time, since other clients come and go. */
export class Ceiling {
  /** Zero until a connection has been had: one goes first alone, so that a wrong password is tried only once. */
  private height = 0;
  private risesAt = 0;

  /** The server turned a connection away while `open` others were open. */
  noteRefusal(open: number): void {
    this.holdAt(open);
  }

  noteAdmission(): void {
    if (this.height === 0) this.height = Infinity;
  }

  current(): number {
    if (performance.now() >= this.risesAt) this.holdAt(Math.ceil(this.height * GROWTH));
    return Math.max(1, this.height);
  }

  private holdAt(height: number): void {
    this.height = height;
    this.risesAt = performance.now() + HOLDS_MS;
  }
}
