const css = String.raw;

/** The page's one style sheet. It is in every document, and the Content-Security-Policy allows it by its hash. */
// prettier-ignore
export const STYLE = css`
:root {
  color-scheme: light dark;
  --page: #f5f6f4; --card: #fff; --sunk: #eef0ed; --line: #dfe3df; --edge: #8a948f; --ink: #17201d; --soft: #5a6661;
  --accent: #0b7268; --on-accent: #fff; --good: #12643c; --good-bg: #def3e6; --warn: #8a4a00; --warn-bg: #fdeed3;
  --s0: #14998b; --s1: #e3a43b; --s2: #6a7fdb; --s3: #aab2ae;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1413; --card: #171e1c; --sunk: #202927; --line: #2a3532; --edge: #66746f; --ink: #e4ebe8; --soft: #97a6a0;
    --accent: #56d0c0; --on-accent: #06211d; --good: #7ddba6; --good-bg: #153324; --warn: #f3c274; --warn-bg: #3a2b10;
    --s0: #35b8a8; --s1: #d9a246; --s2: #8496ea; --s3: #5b6864;
  }
}
* { box-sizing: border-box; margin: 0; }
body { background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main, header { padding-inline: max(16px, 50% - 560px); }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; padding-block: 24px 56px; }
h1 { font-size: 1.5rem; line-height: 1.25; letter-spacing: -.02em; }
h2 { font-size: 1rem; }
h3 { font-size: .875rem; font-weight: 500; color: var(--soft); margin-top: 12px; }
ul, ol { list-style: none; padding: 0; }
a { color: var(--accent); text-decoration: none; text-underline-offset: 3px; }
a:hover, p a { text-decoration: underline; }
small { display: block; }
small, .note, dt, label { color: var(--soft); font-size: .85rem; }
code { font: .8rem ui-monospace, monospace; background: var(--sunk); padding: 3px 6px; border-radius: 5px; user-select: all; }
summary { cursor: pointer; color: var(--accent); font-size: .9rem; padding-block: 6px; width: fit-content; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }

header { display: flex; align-items: center; gap: 24px; background: var(--card); border-bottom: 1px solid var(--line); white-space: nowrap; }
header nav { display: flex; gap: 20px; flex: 1; }
header nav a { color: var(--soft); padding: 15px 0 13px; border-bottom: 2px solid transparent; }
header nav a:hover, header nav [aria-current] { color: var(--ink); text-decoration: none; border-color: var(--accent); }
.brand, .brand:hover { display: flex; align-items: center; gap: 8px; color: var(--ink); font-weight: 700; text-decoration: none; }
.skip { position: absolute; top: -60px; background: var(--card); padding: 12px; }
.skip:focus { top: 4px; }

input, select, button, .button { font: inherit; color: var(--ink); background: var(--card); border: 1px solid var(--line); border-radius: 8px; min-height: 40px; padding: 0 12px; }
input, select { width: 100%; min-width: 0; border-color: var(--edge); font-size: 1rem; }
button, .button { display: inline-flex; align-items: center; justify-content: center; gap: 6px; cursor: pointer; white-space: nowrap; }
button:hover, .button:hover { border-color: var(--accent); text-decoration: none; }
.primary { background: var(--accent); border-color: var(--accent); color: var(--on-accent); font-weight: 600; padding: 0 20px; }
.primary:hover { filter: brightness(1.1); }
button.quiet { border: 0; padding: 0; color: var(--soft); font-size: .85rem; }
.icon { width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linecap: round; stroke-linejoin: round; }
.badge { display: inline-block; padding: 1px 9px; border-radius: 99px; font-size: .78rem; font-weight: 600; white-space: nowrap; background: var(--sunk); color: var(--soft); }
.good { background: var(--good-bg); color: var(--good); }
.warn { background: var(--warn-bg); color: var(--warn); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 12px; padding: 16px 20px; min-width: 0; }
section > h2 + :not(.note), section > .note + * { margin-top: 10px; }
.empty { display: grid; gap: 10px; justify-items: center; text-align: center; padding: 56px 0; }
.empty p { color: var(--soft); }
.pager, .chips { display: flex; flex-wrap: wrap; gap: 8px; }
.pager [rel=next] { margin-left: auto; }
.card.door { display: grid; gap: 12px; width: min(100%, 380px); margin: 14vh auto 0; padding: 28px; }
.door h1 { margin-bottom: 10px; }
.refusal, .lacks { color: var(--warn); }

.search { display: grid; gap: 10px; }
.words { display: flex; gap: 8px; }
.words > * { min-height: 48px; border-radius: 10px; }
.filters { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 8px 10px; }
.filters :is(input, select) { display: block; margin-top: 2px; }
.filters.main { grid-template-columns: repeat(3, minmax(0, 200px)); }
.count { font-weight: 400; letter-spacing: 0; margin-bottom: -6px; }
.hits { padding: 0; overflow: hidden; }
.hits li { display: grid; grid-template-columns: 1fr 84px 64px 40px; align-items: center; gap: 0 12px; padding: 10px 12px 10px 20px; }
.hits li + li { border-top: 1px solid var(--line); }
.hits li:hover { background: color-mix(in srgb, var(--sunk) 50%, transparent); }
.hits .name { color: var(--ink); font-weight: 600; }
.hits samp { font: .85rem ui-monospace, monospace; unicode-bidi: isolate; }
.hits .button { padding: 0; color: var(--accent); }
.hits small .badge { margin-right: 6px; }

table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th { color: var(--soft); font-size: .78rem; font-weight: 500; text-align: left; overflow-wrap: normal; }
th, td { padding: 8px 0 8px 16px; }
:is(th, td):first-child { padding-left: 0; }
td { border-top: 1px solid var(--line); }
.figure { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
th::first-letter { text-transform: uppercase; }
th.figure { white-space: normal; }
.facts div { display: grid; grid-template-columns: 88px 1fr; align-items: baseline; padding: 4px 0; }
.facts dd { grid-column: 2; }
.steps div + div { margin-top: 8px; }
.pairs li { display: flex; justify-content: space-between; align-items: baseline; gap: 16px; padding: 4px 0; }
.title { display: flex; justify-content: space-between; align-items: center; gap: 12px 32px; margin-bottom: 4px; }
.title h1 { margin: 2px 0 8px; }
.split { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 3fr); gap: 16px; }
.split > div { display: flex; flex-direction: column; gap: 16px; }
section > h2 + .timeline { margin-top: 16px; }
.timeline li { position: relative; margin-left: 4px; padding: 0 0 12px 18px; border-left: 2px solid var(--line); font-size: .9rem; line-height: 1.3; }
.timeline li:last-child { border-color: transparent; padding-bottom: 0; }
.timeline li::before { content: ''; position: absolute; left: -6px; top: 0; width: 10px; height: 10px; border-radius: 50%; background: var(--s0); }
.timeline li > * { position: relative; top: -4px; }

.verdict { border-radius: 12px; padding: 14px 20px; }
.verdict h1 { font-size: 1.1rem; letter-spacing: 0; }
.verdict li { margin-top: 8px; color: var(--ink); }
.verdict small { color: var(--warn); }
.tiles, .plots { display: grid; gap: 16px; grid-template-columns: repeat(4, 1fr); }
.tiles dt + dd { font-size: 1.7rem; font-weight: 650; letter-spacing: -.02em; line-height: 1.3; }
.plots { grid-template-columns: 1fr 1fr; }
details.card { padding-block: 6px; }
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 16px; align-items: baseline; }
.plot { display: grid; grid-template-columns: auto 1fr; gap: 4px 8px; margin-top: 18px; color: var(--soft); font-size: .75rem; white-space: nowrap; }
.plot svg { width: 100%; height: 130px; overflow: visible; }
.plot path { stroke: var(--line); vector-effect: non-scaling-stroke; }
.day { fill: transparent; }
g:hover .day { fill: var(--sunk); }
.scale { display: flex; flex-direction: column; justify-content: space-between; text-align: right; line-height: 0; min-width: 44px; }
.dates { grid-column: 2; display: flex; justify-content: space-between; }
.s0 { --paint: var(--s0); } .s1 { --paint: var(--s1); } .s2 { --paint: var(--s2); } .s3 { --paint: var(--s3); }
rect { fill: var(--paint); }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; color: var(--soft); font-size: .8rem; }
.legend li::before { content: ''; display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 2px; background: var(--paint); }
.share { display: block; width: 100%; min-width: 110px; height: 8px; margin: 5px 0 2px; border-radius: 4px; background: var(--sunk); }
:is(.legend, details) > table, .legend + table, table + .pager { margin-top: 10px; }

@media (max-width: 760px) {
  main { gap: 12px; padding-top: 16px; }
  header, header nav { gap: 16px; }
  h1 { font-size: 1.2rem; }
  .brand span { display: none; }
  .card, .verdict { padding-inline: 14px; }
  .title { flex-direction: column; align-items: stretch; }
  .split, .plots { grid-template-columns: minmax(0, 1fr); gap: 12px; }
  .tiles { grid-template-columns: 1fr 1fr; gap: 12px; }
  .tiles dt + dd { font-size: 1.35rem; }
  .facts div { display: block; }
  .hits { padding: 0; }
  .hits li { grid-template-columns: auto 1fr 40px; padding-left: 14px; }
  .hits li > div { grid-column: 1 / 3; }
  .hits .figure { grid-row: 2; text-align: left; font-size: .85rem; }
  .hits .button { grid-area: 1 / 3 / 3; }
  .hits small { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; contain: inline-size; }
  select { padding: 0 0 0 4px; text-overflow: ellipsis; }
  thead { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden; }
  tbody tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 14px; padding: 8px 0; border-top: 1px solid var(--line); }
  td { padding: 0; border: 0; }
  td:empty { display: none; }
  td:first-child, td:has(.share) { width: 100%; }
  td.figure::before { content: attr(data-label) ' '; color: var(--soft); font-size: .8rem; }
}`.replace(/\s*\n\s*/g, ' ');
