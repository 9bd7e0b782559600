import { expect, test } from 'vitest';
import { parseOverview } from '../../lib/formats/overview.ts';
import { gather, type Posting } from '../../lib/headers/gather.ts';
import { Reading } from '../../lib/headers/read-again.ts';
import { packChunk, unpackChunk } from '../../lib/releases/chunks.ts';
import { Draft, foundFile } from '../../lib/releases/draft.ts';
import { dropNeedlessTails } from '../../lib/releases/posted-file.ts';
import { decodeFiles, encodeFiles } from '../../lib/releases/stored-files.ts';

const SUBJECT = '[1/2] - "Alder.Creek.part1.rar" yEnc (1/3)';

function filesOf(...names: string[]) {
  const found = names.map((name, index) => {
    const segments = [1, 2, 3, 4, 5].map((part) => ({ part, bytes: 1000, messageId: `${index}.${part}@example.net` }));
    return foundFile({ subject: `[${index + 1}/9] - "${name}" yEnc (1/5)`, poster: 'poster', date: 1e9, segments });
  });
  const draft = Draft.start(found[0]!);
  for (const file of found) draft.take(file);
  dropNeedlessTails(draft.release.files);
  return draft.release.files;
}

test('what is kept of a file, as it is scanned or read again, outlasts the reply that it came in', async () => {
  const lineOf = (part: number, day: number) =>
    `${part}\t"a.par2" yEnc (${part}/9)\tp\t${day} Mar 2024 10:00:00\t<${part}@example.net>\t\t9\t1\r\n`;
  const read = <T>(parts: number[], day: number, use: (posting: Posting) => T) => {
    const reply = Buffer.from(parts.map((part) => lineOf(part, day)).join(''));
    const result = use(gather(parseOverview(reply).headers).postings[0]!);
    reply.fill(0);
    return result;
  };
  const { release } = read([1, 2, 3, 4, 5, 6], 1, (posting) => {
    const draft = Draft.start(posting);
    draft.take(posting);
    return draft;
  });
  expect(release.files[0]!.samples.map(({ messageId }) => messageId[0]).join('')).toBe('1456');

  // Under another date and without a known Message-ID, they are set aside until the end.
  const reading = new Reading(release);
  read([2, 3], 2, (posting) => reading.offer(posting, 0));
  reading.finish();
  const [chunk] = await reading.draft.packed();
  expect([...unpackChunk(chunk!).values()].flat().map(({ messageId }) => messageId[0])).toEqual(['2', '3']);
});

test('a chunk of another format is refused', async () => {
  const chunk = await packChunk(new Map([[0, [{ part: 1, bytes: 1, messageId: 'a@b' }]]]));
  chunk[4] = 2;
  expect(() => unpackChunk(chunk)).toThrow(/format 2/);
});

test('files are read in version 1, which has no number, and refused in a later one than ours', () => {
  const stored = JSON.stringify([[SUBJECT, 3, [[1, 2]], 2000, 1e9, [[1, 1000, 'a@b']]]]);
  expect(decodeFiles(stored, 1e9 + 60)).toMatchObject([{ parts: 3, postedAt: 1e9, lastAt: 1e9 + 60, echoes: false }]);
  expect(() => decodeFiles('[3]', 0)).toThrow(/version 3/);
});

test('files come back as they were stored', () => {
  const files = filesOf('x.part1.rar', 'x.par2');
  Object.assign(files[0]!, { seen: [[2, 4]], lastAt: 1e9 + 7, echoes: true });
  expect(files).toMatchObject(decodeFiles(encodeFiles(files, 1e9 + 60), 1e9 + 60));
});

test('a file keeps the articles that may be fetched before it has chunks', () => {
  const files = filesOf('x.part1.rar', 'x.part2.rar', 'x.mkv', 'x.par2', 'x.nzb');
  expect(files.map(({ samples }) => samples.map(({ part }) => part).join(''))).toEqual([
    '1',
    '15',
    '15',
    '1345',
    '12345',
  ]);
});
