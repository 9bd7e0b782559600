import { describe, expect, test } from 'vitest';
import { inSeconds } from '../../lib/db/bulk.ts';
import { today } from '../../lib/db/counters.ts';
import { pendingClass } from '../../lib/db/pending-class.ts';
import { par2Set } from '../../lib/demo/packing.ts';
import { type SampleArticle, post, SAMPLE_GROUP } from '../../lib/demo/posting.ts';
import type { Job } from '../../lib/jobs/job.ts';
import { loadClasses } from '../../lib/learning/records.ts';
import { claimProbes } from '../../lib/probe/claim.ts';
import { loadSettings } from '../../lib/settings.ts';
import { emptyIndexer, idsOf, type Indexer, setUp } from '../support/indexer.ts';
import { at, file, hex, plainFiles, randomStem, renamedFiles, scatter } from '../support/uploads.ts';

const SHAPES = {
  hex,
  mixed: randomStem,
  dashed: (seed: string) => hex(seed).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
};
const classOf = (shape: keyof typeof SHAPES, partial = false) => pendingClass(1000, SHAPES[shape]('any'), partial);

interface Kind {
  shape?: keyof typeof SHAPES;
  /** Whether their yEnc names are readable. */
  named?: boolean;
  from?: string;
  minute?: number;
  minutesApart?: number;
  size?: (index: number) => number;
}

let serial = 0;

/** Uploads of one article under a random subject, by default each from a poster of its own. */
function lone(
  count: number,
  { shape = 'hex', named, from, minute = 0, minutesApart = 0, size }: Kind = {},
): SampleArticle[] {
  return Array.from({ length: count }, (_, index) => {
    const name = SHAPES[shape](`upload ${++serial}`);
    const own = { ...file(name, size?.(index) ?? 300), yencName: named ? `Garden.Diary.Volume.${serial}.mkv` : name };
    return post([own], { at: at(minute + index * minutesApart), counter: false, from: from ?? `${name}@example.net` });
  }).flat();
}

const NO_SAMPLE = { PENDING_SAMPLE: '0' };
const QUICK_TO_DROP = { ...NO_SAMPLE, PENDING_DROP_CLIMBS: '5' };

async function settled(articles: SampleArticle[], settings: Record<string, string> = NO_SAMPLE) {
  const { indexer, server } = await setUp(articles, { settings });
  await indexer.work('scan', 'settle');
  return { indexer, server };
}

const recordOf = async (indexer: Indexer, klass: number) =>
  (await indexer.rows(`select climbs, names, waiting, verdict from pending_classes where klass = ${klass}`))[0];

const published = async (indexer: Indexer) =>
  (await indexer.rows('select rules from rule_sets order by version')).map(({ rules }) => rules);

/** The articles of one claim, in the order in which they would be probed. */
async function claimOf(indexer: Indexer, size: number): Promise<string[]> {
  return (await indexer.json('probe', '--dry-run', '--limit', size)).notes.map(({ messageId }) => messageId);
}
const inOrder = (articles: SampleArticle[]) => articles.map(({ messageId }) => messageId);

describe('classes', () => {
  test('TypeScript and SQL class alike', async () => {
    const limits = [1e6, 1e7, 5e7, 2e8, 1e9, 5e9];
    const sizes = [0, 2 ** 50, ...limits.flatMap((limit) => [limit - 1, limit])];
    const names = [
      '',
      '123',
      'abc123',
      'ABC123',
      'aBc123',
      'xyz',
      'XYZ',
      'xYz',
      'x9',
      'a-b',
      'a--b',
      '-a',
      'a b',
      'é1',
      '١٢٣',
      '12\n',
    ];
    const indexer = await emptyIndexer();
    const rows = await indexer.rows(`
      select bytes, name, partial, pending_class(bytes, name, partial) as klass
      from unnest('{${sizes.join()}}'::bigint[]) as bytes, unnest('{t,f}'::boolean[]) as partial,
        json_array_elements_text('${JSON.stringify(names)}') as name`);
    for (const row of rows as { bytes: number; name: string; partial: boolean }[]) {
      expect(row).toEqual({ ...row, klass: pendingClass(row.bytes, row.name, row.partial) });
    }
    expect(new Set(rows.map(({ klass }) => klass)).size).toBe(70);
  });

  test('a release is partial if it lacks something, or is a lone file with others of its poster near', async () => {
    const { indexer } = await settled([
      ...lone(2, { from: 'apart@example.net', minutesApart: 11 }),
      ...lone(2, { from: 'near@example.net', minutesApart: 10, minute: 20 }),
      ...post([file(hex('cut'), 30_000)], { at: at(40), counter: false }).slice(0, 1),
    ]);
    const rows = await indexer.rows('select klass from pending_releases order by release_id');
    expect(rows).toEqual([false, false, true, true, true].map((partial) => ({ klass: classOf('hex', partial) })));
  });

  test('a climb that has fetched something stays in its class when its release grows', async () => {
    const [first, ...rest] = post([file(hex('growing'), 30_000)], { at: at(0), counter: false });
    const { indexer, server } = await settled([first!]);
    await indexer.work('probe');
    server.add(rest);
    await indexer.work();
    expect(await recordOf(indexer, classOf('hex', true))).toMatchObject({ climbs: 1 });
  });

  test('`pending:classes` classes and counts old rows, resumes, and counts nothing twice', async () => {
    const { indexer } = await settled([...lone(3), ...lone(2, { shape: 'mixed', named: true })]);
    await indexer.json('probe', '--limit', 4);
    const records = () => indexer.rows('select klass, climbs, names, waiting from pending_classes order by klass');
    const learnt = await records();
    await indexer.rows('update pending_releases set klass = null, class_version = null, counted = 0');
    await indexer.rows('delete from pending_classes');

    expect(await indexer.json('pending:classes', '--limit', 2)).toMatchObject({
      counts: { classed: 2 },
      workLeft: true,
    });
    expect(await indexer.json('pending:classes')).toMatchObject({ done: 3, counts: { classed: 3 }, workLeft: false });
    expect(await records()).toEqual(learnt);
    const before = await indexer.snapshot(['job_runs']);
    await indexer.work('pending:classes');
    expect(await indexer.snapshot(['job_runs'])).toEqual(before);

    await indexer.rows('update pending_releases set class_version = 0');
    expect(await indexer.json('pending:classes')).toMatchObject({ counts: { classed: 5 } });
    expect(await records()).toEqual(learnt);
  });
});

describe('a claim', () => {
  test('takes a quarter from each class, best record and cheapest target first, then the oldest', async () => {
    const { indexer, server } = await settled([...lone(3, { shape: 'mixed', named: true }), ...lone(3)]);
    await indexer.work('probe');
    const ever = { size: (index: number) => 900 - 50 * index };
    const [poor, unexplored, good] = (['hex', 'dashed', 'mixed'] as const).map((shape) => lone(6, { shape, ...ever }));
    for (const articles of [poor!, unexplored!, good!]) {
      server.add(articles);
      await indexer.work('scan', 'settle');
      await indexer.age(1);
    }
    const claim = await claimOf(indexer, 8);
    const cheapest = (articles: SampleArticle[]) => inOrder(articles.toReversed().slice(0, 2));
    expect(claim.slice(0, 6)).toEqual([good!, unexplored!, poor!].flatMap(cheapest));
    expect(claim.slice(6).map((id) => inOrder(poor!).includes(id))).toEqual([true, true]);
  });

  test.each([
    ['its share', '0.5', 10, 10, 4],
    ['the share that is set', '0.75', 10, 10, 6],
    ['what the catalog leaves', '0.5', 10, 1, 7],
    ['no more than it has', '0.5', 1, 10, 1],
  ])('gives pending work %s', async (_, share, pendingCount, readableCount, expected) => {
    const pending = lone(pendingCount);
    const readable = Array.from({ length: readableCount }, (__, n) =>
      post([file(`Garden.Diary.Volume.${n}.par2`, 300)], { at: at(0), counter: false }),
    );
    const { indexer } = await settled([...readable.flat(), ...pending], { PENDING_SHARE: share });
    const claim = await claimOf(indexer, 8);
    expect(claim).toHaveLength(8);
    expect(claim.filter((id) => inOrder(pending).includes(id))).toHaveLength(expected);
  });

  test('takes a lone file’s neighbours with it: those of its poster and time', async () => {
    const from = 'ann@example.net';
    const { indexer } = await settled([
      ...lone(3, { from, size: (index) => (index === 0 ? 100 : 5000) }),
      ...lone(2, { from: 'bo@example.net' }),
      ...lone(2, { from, minute: 11 }),
    ]);
    const [{ db }, lease] = [indexer.store!, { id: 1, columns: { lease: 1, due_at: inSeconds(60) } }];
    const job = { db, settings: loadSettings(indexer.environment) } as Job;
    const terms = { size: 1, spare: 10, classes: await loadClasses(db), spent: new Set() };
    const claimed = await claimProbes(job, lease, terms);
    expect(claimed.map(({ id }) => id).sort((a, b) => a - b)).toEqual([1, 2, 3]);
  });
});

describe('verdicts', () => {
  test('a class is dropped at its hundredth climb, and what waits in it is discarded unprobed', async () => {
    const { indexer, server } = await settled(lone(110));
    await indexer.json('probe', '--limit', 99);
    expect(await recordOf(indexer, classOf('hex'))).toEqual({
      climbs: 99,
      names: 0,
      waiting: 11,
      verdict: 'unexplored',
    });
    await indexer.json('probe', '--limit', 1);
    expect(await recordOf(indexer, classOf('hex'))).toEqual({ climbs: 100, names: 0, waiting: 10, verdict: 'dropped' });
    expect(await indexer.json('probe')).toMatchObject({ done: 0, counts: { discarded: 10 } });
    expect(server.stats.bodies).toHaveLength(100);
  });

  test('a flood of missing articles drops nothing', async () => {
    const gone = lone(30).map((article) => ({ ...article, body: () => null }));
    const { indexer } = await settled(gone, QUICK_TO_DROP);
    await indexer.work();
    expect(await indexer.count(`inspections where outcome = 'missing'`)).toBe(30);
    expect(await recordOf(indexer, classOf('hex'))).toEqual({ climbs: 0, names: 0, waiting: 0, verdict: 'unexplored' });
    expect(await indexer.count('pending_signatures')).toBe(0);
  });

  test('a dropped poster loses releases in explored classes only, and other posters lose none', async () => {
    const spammer = { from: 'spam@example.net', minutesApart: 20 };
    const { indexer, server } = await settled([...lone(2, { named: true }), ...lone(5, spammer)], QUICK_TO_DROP);
    await indexer.work('probe');
    const [explored, unexplored] = [
      lone(1, { ...spammer, minute: 200 }),
      lone(1, { ...spammer, minute: 300, shape: 'mixed' }),
    ];
    const others = lone(1, { minute: 300 });
    server.add([...explored, ...unexplored, ...others]);
    await indexer.work('scan', 'settle');
    expect(await indexer.json('probe')).toMatchObject({ counts: { discarded: 1 } });
    expect(server.stats.bodies.slice(7).sort()).toEqual(idsOf([...unexplored, ...others]));
  });

  test('a dropped poster whose sample yields is let back in', async () => {
    const poster = { from: 'fickle@example.net', minutesApart: 20 };
    const { indexer, server } = await settled([...lone(2, { named: true }), ...lone(5, poster)], QUICK_TO_DROP);
    await indexer.work();
    const [lost, sampled] = [200, 300].map((minute) => lone(1, { ...poster, minute, named: true }));
    server.add(lost!);
    await indexer.work();
    expect(await indexer.count(`pending_releases where state = 'discarded'`)).toBe(1);

    server.add(sampled!);
    indexer.environment.PENDING_SAMPLE = '1';
    await indexer.work('scan', 'settle', 'probe');
    indexer.environment.PENDING_SAMPLE = '0';
    await indexer.work();
    expect((await indexer.nzbs()).map(({ ids }) => ids)).toContainEqual(idsOf(lost!));
  });

  test('a dropped poster is let back in under laxer thresholds', async () => {
    const poster = { from: 'fickle@example.net', minutesApart: 20 };
    const { indexer, server } = await settled([...lone(2, { named: true }), ...lone(5, poster)], QUICK_TO_DROP);
    await indexer.work();
    const lost = lone(1, { ...poster, minute: 200, named: true });
    server.add(lost);
    await indexer.work();
    expect(await indexer.count(`pending_releases where state = 'discarded'`)).toBe(1);
    indexer.environment.PENDING_DROP_CLIMBS = '6';
    await indexer.work();
    expect((await indexer.nzbs()).map(({ ids }) => ids)).toContainEqual(idsOf(lost));
  });

  test('a file that turns out to be an NZB counts as a name', async () => {
    const nzb = { name: hex('nzb'), data: Buffer.from('<?xml version="1.0"?><nzb></nzb>') };
    const { indexer } = await settled(post([nzb], { at: at(0), counter: false }));
    await indexer.attempt('probe');
    expect(await recordOf(indexer, classOf('hex'))).toMatchObject({ climbs: 1, names: 1 });
  });

  test('but not where it only goes with a payload', async () => {
    const nzb = { name: hex('nzb'), data: Buffer.from('<?xml version="1.0"?><nzb></nzb>') };
    const { indexer } = await settled(post([nzb, file(hex('payload'))], { at: at(0) }));
    await indexer.work('merge');
    await indexer.attempt('probe', '--until-idle');
    expect(await indexer.count(`inspections where listing::text like '%isNzb%'`)).toBe(1);
    expect(await indexer.count(`pending_releases where state = 'named'`)).toBe(0);
  });

  test.each([
    ['spares a class with a good record', 50, 'named'],
    ['takes a class with a poor one', 2, 'discarded'],
  ])('a dropped tool and group %s', async (_, names, state) => {
    const { indexer, server } = await settled(lone(5), QUICK_TO_DROP);
    await indexer.work('probe');
    server.add(lone(1, { shape: 'mixed', named: true }));
    await indexer.work('scan', 'settle');
    const record = `recent_climbs = 100, recent_names = ${names}, verdict = 'open'`;
    await indexer.rows(`update pending_classes set ${record} where klass = ${classOf('mixed')}`);
    await indexer.work('probe');
    expect(await indexer.rows('select state from pending_releases where release_id = 6')).toEqual([{ state }]);
  });

  test('a dropped class’s sample counts on the class, and not on signatures', async () => {
    const { indexer, server } = await settled(lone(5), { ...QUICK_TO_DROP, PENDING_SAMPLE: '1' });
    await indexer.work('probe');
    const signatures = () => indexer.rows('select signature, climbs from pending_signatures order by 1');
    const before = await signatures();
    server.add(lone(3));
    await indexer.work('scan', 'settle', 'probe');
    expect(await recordOf(indexer, classOf('hex'))).toMatchObject({ climbs: 8 });
    expect(await signatures()).toEqual(before);
  });

  test('the rule set is published when it changes, and scan and settle then count its classes as garbage', async () => {
    const { indexer, server } = await settled(lone(5), QUICK_TO_DROP);
    await indexer.work('probe');
    expect(await indexer.text('rules:classes', '--dry-run')).toMatch(
      /under 1 MB, named in hex, whole +5 +0 +0 +– +dropped/,
    );
    expect(await published(indexer)).toEqual([]);
    await indexer.work('rules:classes', 'rules:classes');
    expect(await published(indexer)).toEqual([{ droppedClasses: [classOf('hex')] }]);

    // Scan can see the neighbours of the middle one only.
    server.add(lone(3, { minute: 60, minutesApart: 30 }));
    expect((await indexer.json('scan')).counts).toMatchObject({ garbage: 1 });
    expect((await indexer.json('settle')).counts).toEqual({ garbage: 2 });
    expect(await indexer.count('releases')).toBe(5);
  });

  test('a posted NZB is never garbage', async () => {
    const nzb = (seed: string, minute: number) =>
      post([file(`${hex(seed)}.nzb`, 300)], { at: at(minute), counter: false });
    const { indexer, server } = await settled(lone(5), QUICK_TO_DROP);
    await indexer.work('probe', 'rules:classes');
    server.add([...lone(1, { minute: 60 }), ...nzb('one', 90), ...lone(1, { minute: 120 })]);
    await indexer.work('scan', 'settle');
    expect(await indexer.rows("select files like '%.nzb%' as nzb from releases where id > 5")).toEqual([{ nzb: true }]);
  });

  test('a class that starts yielding is let back in, and what it lost ends up named', async () => {
    const { indexer, server } = await settled(lone(5), QUICK_TO_DROP);
    await indexer.work('probe');
    const [discarded, garbage, sampled] = [60, 120, 180].map((minute) => lone(2, { named: true, minute }));
    for (const articles of [discarded!, garbage!]) {
      server.add(articles);
      await indexer.work();
    }
    expect(await indexer.count(`pending_releases where state = 'discarded'`)).toBe(2);
    expect(await indexer.count('releases')).toBe(7);

    indexer.environment.PENDING_SAMPLE = '1';
    server.add(sampled!);
    await indexer.work('scan', 'settle', 'probe');
    indexer.environment.PENDING_SAMPLE = '0';
    await indexer.work();
    expect(await published(indexer)).toEqual([{ droppedClasses: [classOf('hex')] }, { droppedClasses: [] }]);
    expect((await indexer.nzbs()).flatMap(({ ids }) => ids).sort()).toEqual(
      idsOf([discarded!, garbage!, sampled!].flat()),
    );
    expect(await indexer.count('lost_ranges')).toBe(0);
  });

  test('records age: after a million failures, a handful of names lifts the drop', async () => {
    const { indexer, server } = await settled(lone(1), { PENDING_SAMPLE: '1' });
    await indexer.rows('update pending_classes set climbs = 1e6, recent_climbs = 1e6');
    await indexer.work('probe');
    expect(await recordOf(indexer, classOf('hex'))).toMatchObject({ verdict: 'dropped' });
    server.add(lone(6, { named: true }));
    await indexer.work('scan', 'settle', 'probe');
    expect(await recordOf(indexer, classOf('hex'))).toMatchObject({ names: 6, verdict: 'open' });
  });

  test('a sweep on request brings back what was pruned, and repeats nothing', async () => {
    const readable = post(plainFiles('Alder.Creek.2018'), { at: at(0) });
    const { indexer } = await settled([...readable, ...lone(2)]);
    await indexer.age(31);
    await indexer.work('prune');
    expect(await indexer.count('releases')).toBe(1);
    expect((await indexer.json('sweep', SAMPLE_GROUP, '--since', 'all')).counts).toMatchObject({ releases: 2 });
    expect(await indexer.nzbs()).toMatchObject([{ ids: idsOf(readable) }]);
  });
});

describe('the allowance', () => {
  /** One release for each purpose, and a day on which this much of 1 GB is spent already. */
  async function probedAfter(purpose: string, bytes: number) {
    const articles = [
      ...post(plainFiles('Alder.Creek.2018').slice(2), { at: at(0) }),
      ...lone(2, { shape: 'mixed' }),
      ...lone(150),
    ];
    const { indexer } = await settled(articles, { PENDING_SAMPLE: '1', NNTP_DAILY_BYTES: '1GB' });
    await indexer.rows(
      `update pending_classes set recent_climbs = 500, verdict = 'dropped' where klass = ${classOf('hex')}`,
    );
    await indexer.rows(`update pending_releases set state = 'spared' where release_id = 2`);
    await indexer.rows('delete from provider_usage');
    await indexer.rows(`insert into provider_usage values (${today()}, 1, ${bytes}, '${purpose}')`);
    const { done, stopped } = await indexer.json('probe', '--until-idle');
    const drawnOn = await indexer.rows(`
      select purpose from provider_usage where bytes > 300 + case when purpose = '${purpose}' then ${bytes} else 0 end order by 1`);
    return { done, stopped, purposes: drawnOn.map((row) => row.purpose) };
  }

  test('is drawn on under each probe’s purpose', async () => {
    expect(await probedAfter('sample', 0)).toEqual({
      done: 153,
      stopped: 'idle',
      purposes: ['climbs', 'finishing', 'sample'],
    });
  });

  test('runs out for the sample without holding up climbs or a named file’s neighbours', async () => {
    expect(await probedAfter('sample', 1e8)).toEqual({ done: 3, stopped: 'idle', purposes: ['climbs', 'finishing'] });
  });

  test('runs out for climbs without holding up the look for encryption', async () => {
    const dayLeft = Math.max(0.25, today() + 1 - Date.now() / 86_400_000);
    const allButFinishing = Math.round(1e9 - 1.5e8 * dayLeft);
    expect(await probedAfter('climbs', allButFinishing)).toEqual({
      done: 1,
      stopped: 'paused',
      purposes: ['finishing'],
    });
  });

  test('is kept for the looks at new archives, which go before those of a backfill', async () => {
    const [old, recent, fresh] = [-10, -1, 0].map((day) =>
      post(plainFiles(`Alder.Creek.${2018 + day}`).slice(2), { at: at(day * 24 * 60) }),
    );
    const { indexer, server } = await settled([...old!, ...recent!, ...fresh!], { NNTP_DAILY_BYTES: '1GB' });
    const firsts = (...uploads) => uploads.map(([{ messageId }]) => messageId);
    expect(await claimOf(indexer, 3)).toEqual(firsts(fresh, recent, old));
    const dayLeft = Math.max(0.25, today() + 1 - Date.now() / 86_400_000);
    await indexer.rows(
      `insert into provider_usage values (${today()}, 1, ${Math.round(1e9 - 1.5e8 * dayLeft)}, 'climbs')`,
    );
    expect(await indexer.json('probe', '--until-idle')).toMatchObject({ stopped: 'paused' });
    expect(new Set(server.stats.bodies)).toEqual(new Set(firsts(fresh, recent)));
  });
});

describe('learning does not starve merging', () => {
  const TITLE = 'Cedar.Point.2020.720p-OWL';
  const parts = (title: string) => Array.from({ length: 8 }, (_, n) => file(`${title}.part${n + 1}.rar`, 300));
  const scattered = (title: string, minute: number, counter = false) =>
    post(scatter([...parts(title), ...par2Set(title, parts(title))]), { at: at(minute), counter });

  /** An indexer that has published the drop of the class that scattered files are in. */
  async function prejudiced() {
    const { indexer, server } = await settled(lone(5, { from: 'spam@example.net' }), QUICK_TO_DROP);
    await indexer.work();
    expect(await published(indexer)).toEqual([{ droppedClasses: [classOf('hex', true)] }]);
    return { indexer, server };
  }

  test('a name that comes by merge counts for every member', async () => {
    const { indexer } = await settled(scattered(TITLE, 0));
    await indexer.work('probe');
    expect(await recordOf(indexer, classOf('hex', true))).toMatchObject({ climbs: 9, names: 1 });
    await indexer.work('merge');
    expect(await recordOf(indexer, classOf('hex', true))).toMatchObject({ climbs: 9, names: 9 });
  });

  test('lone files of a dropped class are probed when a neighbour is named', async () => {
    const { indexer, server } = await prejudiced();
    const [index, ...rest] = scatter(renamedFiles(TITLE, 3, 0));
    const articles = post([...rest, { ...index!, subjectName: randomStem('index') }], { at: at(600), counter: false });
    server.add(articles);
    await indexer.work('scan', 'settle', 'probe', 'merge', 'name');
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
  });

  test.each<[string, string[], string[]]>([
    ['was discarded before its neighbour was named', ['junk', 'named'], ['probe']],
    ['comes after its neighbour was named', ['named', 'junk'], ['probe']],
    ['comes after that, and after the drop was published', ['named', 'junk'], ['probe', 'rules:classes']],
    ['comes while its neighbours wait', ['waiting', 'junk'], ['rules:classes']],
  ])('a lone file is probed though it %s', async (_, order, between) => {
    const { indexer, server } = await settled(lone(5, { from: 'spam@example.net' }), QUICK_TO_DROP);
    await indexer.work('probe');
    const poster = { from: 'ann@example.net', minute: 60 };
    // It lacks an article, and so may be one file of an upload. The two of junk make each other partial.
    const piece = (seed: string) => {
      const own = { ...file(randomStem(seed), 30_000), yencName: `${TITLE}.mkv` };
      return post([own], { ...poster, at: at(60), counter: false })[0]!;
    };
    const arrivals = { junk: lone(2, poster), named: [piece('one')], waiting: [piece('one'), piece('two')] };
    for (const which of order) {
      server.add(arrivals[which]);
      await indexer.work('scan', 'settle', ...between);
    }
    await indexer.work('probe');
    expect(server.stats.bodies).toEqual(expect.arrayContaining(idsOf(arrivals.junk)));
  });

  test('files of a dropped class are still joined by their counters, into a class that is not', async () => {
    const { indexer, server } = await prejudiced();
    const articles = post(scatter(renamedFiles(TITLE)), { at: at(600) });
    server.add(articles);
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject([{ name: TITLE, ids: idsOf(articles) }]);
  });

  test('uploads without counters are merged and named among 20,000 posts of their size and shape', async () => {
    const titles = ['Alder.Creek.2018', 'Birch.Lane.2019', TITLE];
    const uploads = titles.map((title, index) => scattered(title, 30 + 60 * index));
    const feed = [...lone(20_000, { minutesApart: 0.01 }), ...uploads.flat()];
    const times = new Map(feed.map((article) => [article, Date.parse(article.date)]));
    feed.sort((a, b) => times.get(a)! - times.get(b)!);
    const { indexer, server } = await setUp(feed.slice(0, 3100));
    await indexer.work();
    server.add(feed.slice(3100));
    await indexer.work();
    expect(await indexer.nzbs()).toMatchObject(uploads.map((own, index) => ({ name: titles[index], ids: idsOf(own) })));
    expect(server.stats.bodies.length).toBeLessThan(2000);
  });
});
