import { type messages, parse, type PGlite, protocol } from '@electric-sql/pglite';
import type { QueryResult } from 'kysely';
import pLimit from 'p-limit';

const MAX_STATEMENTS = 500;
const RESHAPES = /^\s*(?:alter|drop) /;

const { serialize } = protocol;

interface Statement {
  name: string;
  types: number[];
  /** What the database has said of its parameters and columns. */
  description: messages.BackendMessage[];
}

/** PGlite's own `query` parses and plans a statement each time, which is most of what a small one costs. */
export class Statements {
  private readonly database: PGlite;
  private readonly prepared = new Map<string, Statement>();
  /** A rollback does not wait for its transaction's queries, and two that are prepared at once would get one name. */
  private readonly inTurn = pLimit(1);

  constructor(database: PGlite) {
    this.database = database;
  }

  run<R>(text: string, parameters: readonly unknown[]): Promise<QueryResult<R>> {
    return this.inTurn(() => this.execute<R>(text, parameters));
  }

  private async execute<R>(text: string, parameters: readonly unknown[]): Promise<QueryResult<R>> {
    const { name, types, description } = this.prepared.get(text) ?? (await this.prepare(text));
    const values = parameters.map((value, index) => this.encode(value, types[index]!));
    if (RESHAPES.test(text)) this.forget();
    const answer = await this.send(serialize.bind({ statement: name, values }), serialize.execute({}));
    const { rows, affectedRows = 0 } = parse.parseResults([...description, ...answer], this.database.parsers)[0]!;
    return { rows: rows as R[], numAffectedRows: BigInt(affectedRows) };
  }

  /** A statement does not outlast a change to the columns that it returns. */
  forget(): void {
    this.prepared.clear();
  }

  private async prepare(text: string): Promise<Statement> {
    if (this.prepared.size === MAX_STATEMENTS) this.forget();
    const name = `statement ${this.prepared.size}`;
    const description = await this.send(
      serialize.close({ type: 'S', name }),
      serialize.parse({ name, text }),
      serialize.describe({ type: 'S', name }),
    );
    const statement = { name, types: parse.parseDescribeStatementResults(description), description };
    this.prepared.set(text, statement);
    return statement;
  }

  /** Bytes travel as they are, and not as hex. */
  private encode(value: unknown, type: number): string | Buffer | null {
    if (value === null || value === undefined) return null;
    if (Buffer.isBuffer(value)) return value;
    return (this.database.serializers[type] ?? String)(value);
  }

  private send(...requests: Uint8Array[]): Promise<messages.BackendMessage[]> {
    return this.database.execProtocolStream(Buffer.concat([...requests, serialize.sync()]), { syncToFs: false });
  }
}
