import type { Kysely, Selectable } from 'kysely';
import type { CatalogTables } from './tables/catalog.ts';
import type { FactTables } from './tables/facts.ts';
import type { GroupTables } from './tables/groups.ts';
import type { IntakeTables } from './tables/intake.ts';
import type { JobTables } from './tables/jobs.ts';
import type { LearningTables } from './tables/learning.ts';
import type { MergeTables } from './tables/merges.ts';
import type { ProbeTables } from './tables/probes.ts';
import type { ReleaseTables } from './tables/releases.ts';

/** The tables of `sql/`, which has the comments. A test holds the two in step. */
export type Schema = GroupTables &
  ReleaseTables &
  FactTables &
  CatalogTables &
  ProbeTables &
  LearningTables &
  MergeTables &
  IntakeTables &
  JobTables;

export type Db = Kysely<Schema>;
export type Table = keyof Schema;
export type Row<T extends Table> = Selectable<Schema[T]>;

/** The tables whose rows belong to a release. */
export type ChildTable = { [T in Table]: Schema[T] extends { release_id: number } ? T : never }[Table];
