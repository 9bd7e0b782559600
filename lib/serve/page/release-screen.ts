import type { Db } from '../../db/schema.ts';
import { whyHidden } from '../../reports/hidden.ts';
import { formatDate } from '../../reports/layout.ts';
import { eventsOf, type StoryEvent } from '../../reports/show/events.ts';
import {
  filesToShow,
  headingOf,
  lacksText,
  NAME_SOURCES,
  namesToShow,
  nextSteps,
  storyFacts,
} from '../../reports/show/facts.ts';
import type { ContentFacts } from '../../reports/show/files.ts';
import { loadStory, type Story } from '../../reports/show/story.ts';
import { formatBytes, formatCount } from '../../units.ts';
import { isWithheld } from '../download.ts';
import { notice, type Screen } from './frame.ts';
import { badge, dataTable, downloadIcon, factList, html, type Html, link, section, wrappable } from './html.ts';

/** A release can have thousands of files, and as many probes. */
const SHORT_LIST = 25;

const EVENT_NAMES: Record<StoryEvent['kind'], string> = {
  Probes: 'Probed',
  Merges: 'Joined',
  Failed: 'Failed',
  Listed: 'Listed',
};

function heading(story: Story, askedFor: number): Html {
  const { id, hasArticles, hidden } = story;
  const cause = whyHidden(story);
  return html`<div class="title">
    <div>
      <p class="note">Release ${id}${askedFor !== id && `, into which ${askedFor} was merged`}</p>
      <h1>${wrappable(headingOf(story))}</h1>
      <p>${cause ? [badge('warn', 'Not listed'), ` because ${cause}.`] : badge('good', 'Listed')}</p>
    </div>
    ${hasArticles && !isWithheld(hidden) && html`<a class="button primary" href=${link('nzb', { id })}>${downloadIcon()} Download NZB</a>`}
  </div>`;
}

function contentList({ file, kind, largest, more }: ContentFacts): Html {
  return html`<h3>${file ?? 'A file'} ${kind && badge('plain', kind)}</h3>
    <ul class="pairs">
      ${largest.map(({ name, size }) => html`<li>${wrappable(name)}<span class="note figure">${formatBytes(size)}</span></li>`)}
      ${more > 0 && html`<li class="note">and ${formatCount(more)} more</li>`}
    </ul>`;
}

function nameList(story: Story): Html {
  const items = namesToShow(story).map(
    ({ name, sources, standing }) =>
      html`<li>
        <div>${wrappable(name)}<small>from ${sources.map((source) => NAME_SOURCES[source]).join(', ')}</small></div>
        ${badge(standing === 'used' ? 'good' : 'plain', standing)}
      </li>`,
  );
  return (
    items.length > 0 &&
    html`<ul class="pairs">
      ${items}
    </ul>`
  );
}

function timeline(events: StoryEvent[]): Html {
  const items = events.map(
    ({ at, kind, words }) =>
      html`<li>
        <b>${EVENT_NAMES[kind]}</b> <time class="note" datetime=${at.toISOString()}>${formatDate(at)} UTC</time>
        <small>${words}</small>
      </li>`,
  );
  return (
    items.length > 0 &&
    html`<ol class="timeline">
      ${items}
    </ol>`
  );
}

export async function releaseScreen(db: Db, askedFor: number, all: boolean): Promise<Screen> {
  const story = await loadStory(db, askedFor);
  if (!story)
    return notice(404, 'No such release', `There is no release ${askedFor}. It may have been pruned or deleted.`);
  const cut = <T>(items: T[]): T[] => (all ? items : items.slice(0, SHORT_LIST));
  const rest = (items: unknown[]): Html =>
    cut(items).length < items.length &&
    html`<a href=${link('release', { id: story.id, all: 1 })}>Show all ${formatCount(items.length)}</a>`;
  const files = cut(filesToShow(story)).map((file) => [
    [
      wrappable(file.name ?? file.subject),
      file.missing.length > 0 && html`<small class="lacks">${lacksText(file)}</small>`,
    ],
    formatBytes(file.bytes),
    formatCount(file.parts),
  ]);
  const events = eventsOf(story);
  const steps = nextSteps(story).map(
    ([wish, command]) =>
      html`<div>
        <dt>${wish}</dt>
        <dd><code>${command}</code></dd>
      </div>`,
  );
  const body = html`${heading(story, askedFor)}
    <div class="split">
      <div>
        ${section('Facts', factList(storyFacts(story)))}
        ${section('Inside', cut(story.contents).map(contentList), rest(story.contents))}
        ${section('Files', dataTable(['File', '>Size', '>Parts'], files), rest(story.files))}
      </div>
      <div>
        ${section('Names', nameList(story))}
        ${section('Story', timeline(events.flatMap(cut).sort((a, b) => +a.at - +b.at)), events.map(rest).find(Boolean))}
        ${section('At the command line', steps.length > 0 && html`<dl class="steps">${steps}</dl>`)}
      </div>
    </div>`;
  return { title: story.name ?? `Release ${story.id}`, body };
}
