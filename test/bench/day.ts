import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { par2Set, rarSet } from '../../lib/demo/packing.ts';
import { post, SAMPLE_GROUP, type SampleArticle } from '../../lib/demo/posting.ts';
import { type Hook, SampleServer } from '../../lib/demo/server.ts';
import { postShreds } from '../../lib/demo/shred.ts';
import { DAY, GB, HOUR, MB, MINUTE } from '../../lib/units.ts';
import { at, file, hex, plainFiles, randomStem } from '../support/uploads.ts';
import { ENGINES, rig, type Rig, round } from './rig.ts';

const FULL_DAY = { articles: 100_000_000, allowance: 50 * GB };
const DAYS = 3;
const BUSY_GROUP = 'alt.binaries.busy';
const ARTICLE_SIZE = 716_800;
/** Each upload is one of a few, over and over, with this many volumes that share their bytes. */
const VOLUMES = 30;

/** Preloaded into the indexer, whose allowance goes by the hour. */
const CLOCK = `
  const [now, offset] = [Date.now, Number(process.env.CLOCK) - Date.now()];
  globalThis.Date = class extends Date {
    constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
    static now() { return now() + offset; }
    static [Symbol.hasInstance](value) { return Object.prototype.toString.call(value) === '[object Date]'; }
  };`;

/** Of ten uploads, five show no order, four are locked, and one is open and so is assembled, though it has no name. */
function kindsOfUpload(): SampleArticle[] {
  const filesOf = (encryptedHeaders: boolean) => {
    const [volume] = rarSet(randomStem(1), [file(randomStem(2), 90 * MB)], 2, { encryptedHeaders });
    return [
      ...Array.from({ length: VOLUMES }, (_, index) => ({ ...volume!, name: hex(index) })),
      ...par2Set(hex('par2'), [file(hex(0))]),
    ];
  };
  const [locked, open] = [filesOf(true), filesOf(false)];
  const modes = [
    'stamp',
    'nothing',
    'total',
    'nothing',
    'counter',
    'nothing',
    'stamp',
    'nothing',
    'stamp',
    'nothing',
  ] as const;
  return modes.flatMap((mode, index) =>
    postShreds(index === 0 ? open : locked, { at: at(index), mode, articleSize: ARTICLE_SIZE }),
  );
}

/** A group that holds no article in memory: each is worked out from its number. */
function busyGroup(start: number, perSecond: number, clock: { now: number }): Hook {
  const cycle = kindsOfUpload();
  const timeOf = (number: number) => start + number / perSecond;
  const high = () => Math.floor((clock.now - start) * perSecond);
  const idOf = (number: number) => {
    const { messageId } = cycle[number % cycle.length]!;
    const [, stamp] = /-(\d+)@/.exec(messageId) ?? [];
    if (!stamp) return `${number.toString(16).padStart(10, '0')}${messageId.slice(10)}`;
    const first = number - (number % (cycle.length / 10));
    const made = ((Number(stamp) - at(0).getTime()) % (1000 * MINUTE)) / 7;
    return `${number.toString(16).padStart(10, '0')}x-${Math.floor(1000 * timeOf(first + made))}@nyuu`;
  };
  const lineOf = (number: number) => {
    const { subject, from, bytes } = cycle[number % cycle.length]!;
    const salt = Math.floor(number / cycle.length).toString(36);
    const date = new Date(1000 * timeOf(number)).toUTCString();
    return `${number}\t${subject.replace(/\w{10,}/, `$&${salt}`)}\t${salt}${from}\t${date}\t<${idOf(number)}>\t\t${bytes}\t5500\r\n`;
  };

  return ({ command, peer, answer }) => {
    const [verb = '', argument = ''] = command.split(' ');
    if (verb === 'GROUP' && argument === BUSY_GROUP) {
      peer.group = BUSY_GROUP;
      return `211 ${high()} 1 ${high()} ${BUSY_GROUP}\r\n`;
    }
    if (verb.endsWith('OVER') && peer.group === BUSY_GROUP) {
      const [from = 1, to = from] = argument.split('-').map(Number);
      const lines = Array.from({ length: Math.min(to, high()) - from + 1 }, (_, index) => lineOf(from + index));
      return `224 overview follows\r\n${lines.join('')}.\r\n`;
    }
    if (verb !== 'BODY' || argument.endsWith('@sample.invalid>')) return answer();
    const number = Number.parseInt(argument.slice(1, 11), 16);
    const salt = Math.floor(number / cycle.length);
    const body = cycle[number % cycle.length]!.body()!.toString('latin1').replace(' name=', ` name=${salt}`);
    return Buffer.from(`222 0 ${argument}\r\n${body}`.replaceAll('\r\n.', '\r\n..') + '.\r\n', 'latin1');
  };
}

/** Lets what is pending expire, so that each simulated day stands for the month that it is kept. */
async function letMonthPass(store: Rig, clock: object): Promise<void> {
  const columns = await store.rows(`
    select table_name, column_name from information_schema.columns
    where table_schema = 'public' and data_type = 'timestamp with time zone' and table_name <> 'migrations'`);
  // What another release was still waiting for goes a day after that one.
  for (const days of [30, 2]) {
    const updates = columns.map(
      ({ table_name: table, column_name: column }) =>
        `update ${table} set ${column} = ${column} - interval '${days} days';`,
    );
    await store.script(updates.join(''));
    await store.indexer('prune --until-idle', clock);
  }
}

/** The kilobytes in the rows of catalogued releases, and in all other rows. Files would also hold what vacuum frees. */
async function weigh(store: Rig): Promise<{ catalog: number; rest: number }> {
  const tables = await store.rows(`
    select table_name as name, bool_or(column_name = 'release_id') as is_child from information_schema.columns
    where table_schema = 'public' group by 1`);
  const rows = tables.map(({ name, is_child: isChild }) => {
    const id = name === 'releases' ? 'id' : isChild ? 'release_id' : 'null::bigint';
    return `select ${id} as release_id, pg_column_size(each) as bytes from ${name} each`;
  });
  const [{ total, catalog }] = (await store.rows(`
    select sum(bytes) as total, sum(bytes) filter (where release_id in (select release_id from catalog)) as catalog
    from (${rows.join(' union all ')}) everything`)) as [Record<string, number>];
  return { catalog: round(catalog! / 1000), rest: round((total! - catalog!) / 1000) };
}

/**
 * Days of shreds, at a `share` of 100 million articles and of the allowance. `run` starts once an hour, and has to list
 * the ordinary upload of that hour. The catalog grows by those uploads, and the rest of the store must level off.
 */
export async function day(share: number) {
  const start = (Math.floor(Date.now() / 1000 / DAY) - DAYS) * DAY;
  const clock = { now: start };
  const hook = busyGroup(start, (share * FULL_DAY.articles) / DAY, clock);
  const server = await SampleServer.start({ hook, groups: [SAMPLE_GROUP, BUSY_GROUP] });
  const folder = mkdtempSync(join(tmpdir(), 'indexer-bench-'));
  writeFileSync(join(folder, 'clock.cjs'), CLOCK);
  const store = await rig(ENGINES[0]!, {
    NNTP_URL: server.url,
    NNTP_DAILY_BYTES: String(Math.round(share * FULL_DAY.allowance)),
  });
  const shifted = () => ({
    CLOCK: String(1000 * clock.now),
    NODE_OPTIONS: `${store.environment.NODE_OPTIONS} --require ${join(folder, 'clock.cjs')}`,
  });
  const count = async (from: string) => Number((await store.rows(`select count(*) from ${from}`))[0]!.count);
  const days: Record<string, object> = {};
  try {
    await store.indexer(`groups:add ${SAMPLE_GROUP} ${BUSY_GROUP} --since all`);
    for (let number = 0; number < DAYS; number++) {
      let [onTime, longest] = [0, 0];
      for (let hour = 0; hour < 24; hour++) {
        clock.now = start + number * DAY + hour * HOUR + 55 * MINUTE;
        const title = `Alder.Creek.S0${number + 1}E${hour + 10}.720p-OWL`;
        server.add(post(plainFiles(title), { at: new Date(1000 * (clock.now - 20 * MINUTE)) }));
        longest = Math.max(longest, (await store.indexer('run', shifted())).seconds);
        onTime += await count(`catalog where name = '${title}' and hidden is null`);
      }
      const [{ bytes }] = (await store.rows(
        `select sum(bytes)::bigint as bytes from provider_usage where day = ${start / DAY + number}`,
      )) as [Record<string, number>];
      const { catalog, rest } = await weigh(store);
      const figures = {
        articles: share * FULL_DAY.articles,
        'listed by the next run': `${onTime} of 24`,
        'longest run, s': round(longest),
        'share of allowance': round(bytes! / (share * FULL_DAY.allowance)),
        stretches: await count('releases where stretch is not null'),
        'files assembled': await count('assembled_files'),
        'catalog, KB': catalog,
        'the rest, KB': rest,
      };
      await letMonthPass(store, shifted());
      days[`day ${number + 1}`] = { ...figures, 'a month later, KB': (await weigh(store)).rest };
    }
    console.table(days);
  } finally {
    await Promise.all([server.stop(), store.remove()]);
    rmSync(folder, { recursive: true });
  }
}
