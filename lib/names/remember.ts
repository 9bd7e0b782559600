/**
 * `read`, but with the last answer kept. Each step of reading a subject asks about the same label and stem, and so does
 * the upload's next file.
 */
export function rememberLast<T>(read: (text: string) => T): (text: string) => T {
  let last: { text: string; answer: T } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, answer: read(text) };
    return last.answer;
  };
}
