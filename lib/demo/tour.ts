import { exportNzbs } from '../catalog/export.ts';
import type { Db } from '../db/schema.ts';
import type { Hidden, NameSource } from '../db/tables/facts.ts';
import type { MergeRule } from '../db/tables/merges.ts';
import type { Context } from '../jobs/job.ts';
import { distinct, idOf, sumOf } from '../lists.ts';
import { addGroups } from '../operator/groups.ts';
import { assess } from '../releases/assess.ts';
import type { Family } from '../releases/family.ts';
import { loadFamilies } from '../releases/load.ts';
import { isStretch } from '../releases/stretch.ts';
import { run } from '../run.ts';
import type { SampleUpload } from './feed.ts';
import { SAMPLE_GROUP } from './posting.ts';

/** What the indexer made of one sample upload. */
export interface SampleOutcome {
  trick: string;
  subject: string;
  name: string | null;
  source: NameSource | null;
  /** How many releases it seemed to be, and the rules that joined them. */
  pieces: number;
  joinedBy: MergeRule[];
  encrypted: boolean;
  hidden: Hidden | null;
}

export interface Tour {
  uploads: SampleOutcome[];
  articles: number;
  postedBytes: number;
  probes: number;
  probeBytes: number;
  folder: string;
  nzbs: string[];
}

async function allFamilies(db: Db): Promise<Family[]> {
  const rows = await db.selectFrom('releases').select('id').execute();
  return loadFamilies(db, rows.map(idOf));
}

function outcomeOf({ trick, articles }: SampleUpload, families: Family[]): SampleOutcome {
  const { subject } = articles[0]!;
  const own = new Set(articles.map(({ messageId }) => messageId));
  const family = families.find(
    ({ root, files }) => !isStretch(root) && own.has(files[0]!.posted.samples[0]!.messageId),
  )!;
  const { names, encrypted, hidden } = assess(family, []);
  return {
    trick,
    subject,
    name: names[0]?.name ?? null,
    source: names[0]?.source ?? null,
    pieces: family.members.length,
    joinedBy: distinct(family.members.flatMap(({ merged_via }) => merged_via ?? [])),
    encrypted,
    hidden,
  };
}

/** Indexes the feed into an empty store with the real jobs, and writes the NZBs to `folder`. */
export async function takeTour(context: Context, feed: SampleUpload[], folder: string): Promise<Tour> {
  const { db } = context;
  await addGroups(context, [SAMPLE_GROUP], 0);
  const { stages = [] } = await run(context, { limit: Infinity, seconds: Infinity });
  const nzbs: string[] = [];
  await exportNzbs(context, { ids: [], hidden: false }, folder, (path) => nzbs.push(path));

  const families = await allFamilies(db);
  const probing = stages.filter(({ verb }) => verb === 'probe' || verb === 'assemble');
  const articles = feed.flatMap((upload) => upload.articles);
  return {
    uploads: feed.map((upload) => outcomeOf(upload, families)),
    articles: articles.length,
    postedBytes: sumOf(articles, ({ bytes }) => bytes),
    probes: sumOf(probing, ({ verb, done, counts }) => (verb === 'probe' ? done : (counts.probes ?? 0))),
    probeBytes: sumOf(probing, ({ counts }) => counts.bytes ?? 0),
    folder,
    nzbs,
  };
}
