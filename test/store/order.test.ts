import { expect, test } from 'vitest';
import { par2Set, rarSet, sevenZipSet } from '../../lib/demo/packing.ts';
import { type FileToPost, post } from '../../lib/demo/posting.ts';
import { setUp } from '../support/indexer.ts';
import { at, file, randomStem, scatter } from '../support/uploads.ts';

const ORDERS = ['000', '012', '021', '102', '120', '201', '210'];

interface Kind {
  files: (title: string, stem: string) => FileToPost[];
  counter?: boolean;
  outcome: { source: string; hidden: string | null };
}

const film = (name: string) => file(`${name}.mkv`, 60_000);
/** Volumes under `stem`, and a par2 index that calls them by the title. */
const hiddenBy = (stem: string, title: string, volumes: FileToPost[]) => [
  ...par2Set(stem, volumes),
  ...volumes.map((each) => ({ ...each, name: each.name.replace(title, stem) })),
];
const twoNames = (title: string, stem: string) => hiddenBy(stem, title, rarSet(title, [film(`Draft.Of.${title}`)], 2));
const BY_PAR2 = { source: 'par2', hidden: null };

const KINDS: Record<string, Kind> = {
  Listed: { files: twoNames, outcome: BY_PAR2 },
  Counted: { files: (title, stem) => scatter(twoNames(title, stem)), outcome: BY_PAR2 },
  Scattered: { files: (title, stem) => scatter(twoNames(title, stem)), counter: false, outcome: BY_PAR2 },
  Encoded: {
    files: (title, stem) => [
      ...par2Set(stem, [film(title)]),
      { ...film(title), name: `${stem}.mkv`, yencName: `Draft.Of.${title}.mkv` },
      file(`${stem}.nfo`, 300),
    ],
    outcome: BY_PAR2,
  },
  Tailed: { files: (title, stem) => sevenZipSet(stem, [film(title)], 3), outcome: { source: 'listing', hidden: null } },
  Locked: {
    files: (title, stem) => hiddenBy(stem, title, rarSet(title, [film(stem)], 2, { encryptedHeaders: true })),
    outcome: { source: 'par2', hidden: 'encrypted' },
  },
};

test('the order in which an upload’s files arrive, are probed and are merged changes neither its name nor its state', async () => {
  // Each upload has three files, and its order says in which of three rounds each of them arrives.
  const uploads = Object.entries(KINDS)
    .flatMap(([word, kind]) => ORDERS.map((order) => ({ ...kind, order, name: `${word}.Lane.2019.1080p-OWL${order}` })))
    .map(({ files, counter = true, order, name, outcome }) => {
      const articles = post(files(name, randomStem(name)), { at: at(0), from: `${name}@example.net`, counter });
      const subjects = [...new Set(articles.map(({ subject }) => subject.split('yEnc')[0]!))];
      const inRound = (round: string) =>
        articles.filter(({ subject }) => order[subjects.findIndex((own) => subject.startsWith(own))] === round);
      return { inRound, entry: { name, ...outcome, files: 3, completeness: 1 } };
    });
  const { indexer, server } = await setUp();
  for (const round of '012') {
    server.add(uploads.flatMap(({ inRound }) => inRound(round)));
    await indexer.work();
  }
  expect(
    await indexer.rows(
      `select name, name_source as source, hidden, files, completeness from catalog order by name collate "C"`,
    ),
  ).toEqual(uploads.map(({ entry }) => entry).sort((a, b) => (a.name < b.name ? -1 : 1)));
  expect(await indexer.count(`pending_releases where state <> 'named'`)).toBe(0);
});
