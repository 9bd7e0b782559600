import type { Context } from '../../jobs/job.ts';
import { type ClassSummary, summariseClasses } from '../../learning/class-table.ts';
import { VERDICTS } from '../../reports/classes.ts';
import { hiddenLabel } from '../../reports/hidden.ts';
import { percent } from '../../reports/layout.ts';
import { type Concern, concernsHeading, concernsOf } from '../../reports/status/concerns.ts';
import { type Day, HISTORY_DAYS } from '../../reports/status/days.ts';
import { behindText, hiddenCounts, madeOf, setUpFacts, stockFacts } from '../../reports/status/facts.ts';
import { ARTICLE_KINDS, type ArticleKind, type GroupStatus, isLagging } from '../../reports/status/groups.ts';
import { loadStatus, nameYield, type Status } from '../../reports/status/status.ts';
import { formatBytes, formatCount, formatTime } from '../../units.ts';
import type { Screen } from './frame.ts';
import { badge, dataTable, factList, html, type Html, link, pager, section, type Tone } from './html.ts';
import { barPlot, legend, type Plot, shareBar } from './plots.ts';
import { offsetIn } from './search-form.ts';

const GROUPS_SHOWN = 15;
const CLASSES_SHOWN = 6;

// prettier-ignore
const PLOTS: Plot[] = [
  { title: 'Releases listed', format: formatCount, series: [['listed', (day) => day.listed]] },
  { title: 'Names found', format: formatCount, series: [['named', (day) => day.names], ['probed in vain', (day) => day.climbs - day.names]] },
  { title: 'Bytes fetched', format: formatBytes, series: [['for articles', (day) => day.probeBytes], ['for headers', (day) => day.headerBytes]] },
  { title: 'Waiting for a probe', format: formatCount, series: [['waiting', (day) => day.waiting]] },
];

const KINDS: Record<ArticleKind, string> = {
  plain: 'named in the subject',
  obfuscated: 'under a random name',
  shredded: 'in shreds that can be put in order',
  hopeless: 'in shreds that cannot',
};

const TONES: Record<ClassSummary['verdict'], Tone> = { open: 'good', unexplored: 'plain', dropped: 'warn' };

function concernList(concerns: Concern[]): Html {
  const items = concerns.map(({ problem, remedy }) => html`<li>${problem}<small>→ ${remedy}</small></li>`);
  return html`<div class="verdict ${items.length > 0 ? 'warn' : 'good'}">
    <h1>${concernsHeading(concerns)}</h1>
    ${
      items.length > 0 &&
      html`<ul>
        ${items}
      </ul>`
    }
  </div>`;
}

function tiles(status: Status): Html {
  const { catalog, pending, days, dailyBytes } = status;
  const [today, { named, all }] = [days.at(-1)!, nameYield(status)];
  const tile = (label: string, figure: string, note: Html): Html =>
    html`<div class="card">
      <dt>${label}</dt>
      <dd>${figure}</dd>
      <dd class="note">${note}</dd>
    </div>`;
  return html`<dl class="tiles">
    ${tile('Listed', formatCount(catalog.listed), `${formatCount(today.listed)} today`)}
    ${tile('Waiting for a probe', formatCount(pending.waiting), html`<a href=${link('', { show: 'unnamed' })}>See the unnamed</a>`)}
    ${tile('Got a name', all > 0 ? percent(named, all) : '–', `of the unnamed, in ${HISTORY_DAYS} days`)}
    ${tile('Fetched today', formatBytes(today.headerBytes + today.probeBytes), `of ${formatBytes(dailyBytes)}`)}
  </dl>`;
}

function dayTable(days: Day[]): Html {
  const columns = PLOTS.flatMap(({ format, series }) => series.map(([label, amount]) => ({ label, format, amount })));
  const rows = days.toReversed().map((day) => [day.date, ...columns.map(({ format, amount }) => format(amount(day)))]);
  return html`<details class="card">
    <summary>The same in figures</summary>
    ${dataTable(['Day (UTC)', ...columns.map(({ label }) => `>${label}`)], rows)}
  </details>`;
}

function groupRow(group: GroupStatus): Html[] {
  const { name, scannedUntil, backfillLeft, headersToday, listedToday, articles } = group;
  const behind = behindText(group);
  const scanned = scannedUntil && `Scanned until ${formatTime(scannedUntil)} UTC`;
  const tone = behind === 'live' ? 'good' : 'plain';
  return [
    html`<a href=${link('', { group: name })}>${name}</a>`,
    html`<span title=${scanned}>${badge(isLagging(group) ? 'warn' : tone, behind)}</span>`,
    madeOf(group) && html`${shareBar(ARTICLE_KINDS.map((kind) => articles[kind]))}<small>${madeOf(group)}</small>`,
    backfillLeft ? formatCount(backfillLeft) : backfillLeft === 0 && 'done',
    formatCount(headersToday),
    formatCount(listedToday),
  ];
}

function groupSection({ groups, groupCount }: Status, offset: number): Html {
  const headings = ['Group', 'Behind', 'Made of', '>Backfill left', '>Headers today', '>Listed today'];
  const at = (from: number): string => `${link('status', { from })}#groups`;
  const body = [
    legend(ARTICLE_KINDS.map((kind) => `${kind}: ${KINDS[kind]}`)),
    dataTable(headings, groups.map(groupRow)),
    pager('Groups', [
      ['Busier groups', offset > 0 && at(Math.max(0, offset - GROUPS_SHOWN))],
      ['More groups', offset + GROUPS_SHOWN < groupCount && at(offset + GROUPS_SHOWN)],
    ]),
  ];
  const note =
    groupCount > groups.length &&
    `${offset + 1} to ${offset + groups.length} of ${formatCount(groupCount)}: those far behind first, then the busiest.`;
  return groups.length > 0 && html`<div id="groups">${section('Groups', body, note)}</div>`;
}

function classSection(classes: ClassSummary[]): Html {
  const headings = ['Class', 'Got a name', '>Probed', '>Waiting', '>Fetched for each name', 'Verdict'];
  const rows = classes.map(({ description, climbs, names, waiting, bytesPerName, verdict }) => [
    description,
    climbs > 0 && html`${shareBar([names], climbs)}<small>${percent(names, climbs)}</small>`,
    formatCount(climbs),
    formatCount(waiting),
    bytesPerName !== null && formatBytes(bytesPerName),
    badge(TONES[verdict], VERDICTS[verdict]),
  ]);
  const others = rows.slice(CLASSES_SHOWN);
  const body = [
    dataTable(headings, rows.slice(0, CLASSES_SHOWN)),
    others.length > 0 &&
      html`<details>
        <summary>The other ${others.length}</summary>
        ${dataTable(headings, others)}
      </details>`,
  ];
  const note =
    'Unnamed releases are sorted into classes by how they look. Those that yield the most names are probed first.';
  return rows.length > 0 && section('What is worth probing', body, note);
}

function hiddenSection(status: Status): Html {
  const chips = hiddenCounts(status).map(
    ([why, count]) =>
      html`<a class="button" href=${link('', { show: why })}><b>${formatCount(count)}</b> ${hiddenLabel(why)}</a>`,
  );
  return chips.length > 0 && section('Not listed', html`<div class="chips">${chips}</div>`);
}

export async function statusScreen(context: Context, parameters: URLSearchParams): Promise<Screen> {
  const offset = offsetIn(parameters);
  const status = await loadStatus(context, { offset, limit: GROUPS_SHOWN });
  const body = [
    concernList(concernsOf(status)),
    tiles(status),
    html`<div class="plots">${PLOTS.map((plot) => barPlot(plot, status.days))}</div>`,
    dayTable(status.days),
    groupSection(status, offset),
    hiddenSection(status),
    classSection(await summariseClasses(context.db)),
    section('In words', factList([...stockFacts(status), ...setUpFacts(status)])),
  ];
  return { title: 'Index', tab: 'Index', body };
}
