// Only the shapes are SVG, stretched to fit. The words are HTML, and so keep their size on a phone.
import { sumOf } from '../../lists.ts';
import type { Day } from '../../reports/status/days.ts';
import { type Html, html } from './html.ts';

export interface Plot {
  title: string;
  format: (amount: number) => string;
  /** Stacked, from the ground up. */
  series: [label: string, amount: (day: Day) => number][];
}

/** Of the room that each day has. */
const BAR_WIDTH = 0.72;

/** A round number that is not below `amount`, and whose half is whole. */
function ceiling(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, amount)));
  return [1, 2, 3, 4, 5, 6, 8, 10].map((step) => step * unit).find((top) => top >= amount && top % 2 === 0)!;
}

const shortDate = ({ date }: Day): string => new Date(date).toUTCString().slice(5, 11).replace(/^0/, '');

export function legend(labels: readonly Html[]): Html {
  return html`<ul class="legend">
    ${labels.map((label, index) => html`<li class="s${index}">${label}</li>`)}
  </ul>`;
}

/** Pieces laid end to end, each as a share of `whole`. */
function stacked(amounts: number[], whole: number): { start: number; length: number }[] {
  return amounts.map((amount, index) => ({
    start: sumOf(amounts.slice(0, index), Number) / whole,
    length: amount / whole,
  }));
}

export function barPlot({ title, format, series }: Plot, days: Day[]): Html {
  const amountsOf = (day: Day): number[] => series.map(([, amount]) => Math.max(0, amount(day)));
  const top = ceiling(Math.max(...days.map((day) => sumOf(amountsOf(day), Number))));
  const wordsOf = (day: Day): string =>
    amountsOf(day)
      .map((amount, index) => `${format(amount)} ${series[index]![0]}`)
      .join(', ');
  const bars = days.map(
    (day, x) =>
      html`<g>
        <title>${shortDate(day)}: ${wordsOf(day)}</title>
        <rect class="day" x=${x} width="1" height="1" />
        ${stacked(amountsOf(day), top).map(
          ({ start, length }, index) =>
            length > 0 &&
            html`<rect
              class="s${index}"
              x=${x + (1 - BAR_WIDTH) / 2}
              y=${(1 - start - length).toFixed(4)}
              width=${BAR_WIDTH}
              height=${length.toFixed(4)}
            />`,
        )}
      </g>`,
  );
  return html`<figure class="card">
    <figcaption>
      <h2>${title}</h2>
      ${series.length > 1 && legend(series.map(([label]) => label))}
    </figcaption>
    <div class="plot">
      <div class="scale" aria-hidden="true">
        <span>${format(top)}</span><span>${format(top / 2)}</span><span>0</span>
      </div>
      <svg
        viewBox="0 0 ${days.length} 1"
        preserveAspectRatio="none"
        role="img"
        aria-label="${title}. Today: ${wordsOf(days.at(-1)!)}"
      >
        <path d=${[0, 0.5, 1].map((y) => `M0 ${y}H${days.length}`).join('')} />
        ${bars}
      </svg>
      <div class="dates" aria-hidden="true"><span>${shortDate(days[0]!)}</span><span>today</span></div>
    </div>
  </figure>`;
}

/** One bar, cut into the shares that the amounts have of `whole`. The words beside it say the same. */
export function shareBar(amounts: number[], whole = sumOf(amounts, Number)): Html {
  const pieces = stacked(amounts, Math.max(1, whole)).map(
    ({ start, length }, index) =>
      length > 0 && html`<rect class="s${index}" x=${start.toFixed(4)} width=${length.toFixed(4)} height="1" />`,
  );
  return html`<svg class="share" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">${pieces}</svg>`;
}
