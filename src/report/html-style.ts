/** Marks are drawn with borders, since printers leave backgrounds out. Blue and orange stay distinct to the colour-blind. */
export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2129; --soft: #59636e; --line: #dde1e6;
  --pass: #17753a; --fail: #c01f2f; --link: #0a5fc2; --blue: #0072b2; --orange: #c56a00; --mono: ui-monospace, Menlo, Consolas, monospace; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #0f1319; --card: #181d25; --ink: #e4e9ef; --soft: #9aa5b1; --line: #303844;
    --pass: #56c878; --fail: #ff7b80; --link: #6cb2ff; --blue: #56b4e9; --orange: #e69f00; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
main, footer { max-width: 72rem; margin: 0 auto; padding: clamp(.75rem, 3vw, 2rem); }
footer { padding-top: 0; color: var(--soft); font-size: .85rem; }
a { color: var(--link); }
h1 { display: flex; gap: .7rem; margin: 0; font-size: clamp(1.15rem, 3.5vw, 1.5rem); line-height: 2rem; }
h2, summary { margin: 0 0 .6rem; font-size: 1.05rem; font-weight: 600; }
summary { cursor: pointer; }
section, details { margin-top: 1.75rem; }
p { margin: 0; white-space: pre-line; }
code, pre, .short { font: .85rem/1.6 var(--mono); }
header, pre, dl, figure, .scroll, .short, .long { margin: 0; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
pre, dl, figure, .short { padding: .8rem 1rem; }
pre, .scroll { overflow-x: auto; }
.pass { --tone: var(--pass); } .fail { --tone: var(--fail); } header.neutral { --tone: var(--soft); }
header { padding: 1.1rem 1.25rem; border-left: 6px solid var(--tone); }
.mark { flex: none; width: 2rem; height: 2rem; border-radius: 50%; background: var(--tone); color: var(--card); font-size: 1.1rem; line-height: 2rem; text-align: center; }
.problems { margin: .8rem 0 0; padding: 0; list-style: none; }
.problems li { padding: .45rem 0; border-top: 1px solid var(--line); }
.problems li:last-child { padding-bottom: 0; }
.problems code, .problems p, dt, th, .axis, .point > span { color: var(--soft); }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .3rem 1.5rem; }
dd { margin: 0; }
.short { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 20rem), 1fr)); gap: 0 1.5rem; list-style: none; }
.long { padding: .8rem 1rem .8rem 2rem; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: .4rem .8rem; text-align: left; vertical-align: top; }
th { font-size: .8rem; font-weight: 600; }
td { border-top: 1px solid var(--line); }
.number { text-align: right; }
td.number { white-space: nowrap; }
tr.pass td:first-child, tr.fail:not(.under) td:first-child { color: var(--tone); font-weight: 600; }
tr.fail { background: color-mix(in srgb, var(--fail) 7%, transparent); }
.long-name { overflow-wrap: anywhere; min-width: 11em; }
tr.under td { padding-top: 0; border-top: 0; font-size: .85rem; overflow-wrap: anywhere; }
tr.under * + p { margin-top: .3rem; }
tr.under ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 25em), 1fr)); gap: 0 1em; margin: .15rem 0 0; padding: 0; list-style: none; font: .92em/1.5 var(--mono); }
tr.under code { font-size: .9em; }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid var(--link); }
th[aria-sort=ascending] button::after { content: " ↑"; } th[aria-sort=descending] button::after { content: " ↓"; }
.table-filter { display: flex; gap: .8rem; align-items: center; margin-bottom: .5rem; font-size: .85rem; }
.table-filter input { width: min(60%, 22rem); padding: .35rem .6rem; border: 1px solid var(--soft); border-radius: 6px; background: var(--card); color: inherit; font: inherit; }
.subtitle { margin-top: .5rem; }
.caution { margin-top: .7rem; padding: .45rem .8rem; border: 1px solid var(--orange); border-left-width: 4px; border-radius: 4px; font-weight: 600; }
.contents { display: flex; flex-wrap: wrap; gap: .3rem 1.1rem; margin-top: .9rem; font-size: .85rem; }
.guide { margin: -.3rem 0 .6rem; font-size: .88rem; }
.subtitle, .guide, .table-filter, .form, tr.under code { color: var(--soft); }
.form { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: 0 1.5rem; font-size: .85rem; }
.form span { margin-top: 2.8rem; padding-top: .2rem; border-top: 1px solid var(--ink); }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); gap: 1rem; align-items: start; }
figure { --label: 36%; --value: 4.4rem; font-size: .85rem; }
figcaption { margin-bottom: .4rem; font-weight: 600; }
.group { padding: .3rem 0; border-top: 1px solid var(--line); }
.group > b { display: block; font-weight: 600; }
.point { --tone: var(--blue); display: grid; grid-template-columns: var(--label) 1fr var(--value); align-items: center; font-size: .78rem; line-height: 1.3; font-variant-numeric: tabular-nums; }
.point > :first-child { padding-right: .8rem; color: var(--ink); }
.point > :last-child { text-align: right; white-space: nowrap; }
.point.fail { --tone: var(--fail); } .point.fail > :last-child { color: var(--fail); font-weight: 600; }
.track { position: relative; align-self: stretch; min-height: 1.4em; border: solid var(--line); border-width: 0 1px; }
.track::before, .track::after { content: ""; position: absolute; inset: 0 25%; border: solid var(--line); border-width: 0 1px; }
.track::after { left: 50%; border-right: 0; }
.track i { position: absolute; top: 50%; z-index: 1; }
.bar { margin-top: -1px; border-top: 2px solid var(--tone); }
.dot { margin: -4px; border: 4px solid var(--tone); border-radius: 50%; }
.track .limit { top: 0; height: 100%; margin-left: -1px; border-left: 2px solid var(--ink); }
.axis { position: relative; height: 1.2rem; margin: 0 var(--value) 0 var(--label); font-size: .72rem; }
.axis span { position: absolute; transform: translateX(-50%); white-space: nowrap; }
.curves { grid-template-columns: repeat(auto-fill, minmax(min(100%, 15rem), 1fr)); }
.curves svg { display: block; width: 100%; font-size: 9px; fill: var(--soft); }
.curves path, .curves polyline, .key line { fill: none; stroke: var(--line); }
.curves .line-0, .key .line-0 { stroke: var(--blue); stroke-width: 1.5; stroke-linecap: round; }
.curves .line-1, .key .line-1 { stroke: var(--orange); stroke-width: 1.5; stroke-linecap: round; stroke-dasharray: 4 3; }
.key { display: flex; gap: .4rem; align-items: center; margin-bottom: .6rem; font-size: .85rem; }
.key svg:not(:first-child) { margin-left: 1rem; }
@media screen { .filtered-out { display: none !important; } }
@media screen and (max-width: 36rem) {
  h1 { align-items: center; line-height: 1.3; }
  dl { display: block; } dd + dt { margin-top: .5rem; }
  figure { --label: 32%; --value: 3.9rem; } .axis span:nth-child(even) { display: none; }
  .wide table, .wide tbody { display: block; }
  .wide thead, .wide td:empty { display: none; }
  .wide tr { display: flex; flex-wrap: wrap; gap: .25rem 1rem; padding: .6rem .8rem; }
  .wide tr.under { padding-top: 0; } .wide tr.under td { flex: 1; } .wide tr.under td::before { display: none; }
  .wide tr + tr:not(.under) { border-top: 1px solid var(--line); }
  .wide td { min-width: 0; padding: 0; border: 0; text-align: left; overflow-wrap: anywhere; }
  .wide td::before { content: attr(data-label); display: block; color: var(--soft); font-size: .72rem; font-weight: 400; }
}
`;
