/** The series' colours are Okabe and Ito's, which stay distinct under the common kinds of colour blindness. */
export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2129; --soft: #59636e; --line: #dde1e6;
  --pass: #17753a; --fail: #c01f2f; --link: #0a5fc2; --blue: #0072b2; --mono: ui-monospace, Menlo, Consolas, monospace; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1319; --card: #181d25; --ink: #e4e9ef; --soft: #9aa5b1; --line: #303844;
    --pass: #56c878; --fail: #ff7b80; --link: #6cb2ff; --blue: #56b4e9; }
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
th { font-size: .8rem; font-weight: 600; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
.number { text-align: right; white-space: nowrap; }
tr.pass td:first-child, tr.fail td:first-child { color: var(--tone); font-weight: 600; }
tr.fail { background: color-mix(in srgb, var(--fail) 7%, transparent); }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.25rem; margin: 0 0 .6rem; padding: 0; list-style: none; font-size: .9rem; }
.legend li { display: flex; align-items: center; gap: .45rem; }
.legend i { flex: none; height: 10px; }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); gap: 1rem; align-items: start; }
figure { --label: clamp(4.5rem, 22%, 8rem); --value: 3.7rem; font-size: .85rem; }
figcaption { margin-bottom: .4rem; font-weight: 600; }
.group { display: grid; grid-template-columns: var(--label) 1fr; align-items: center; padding: .35rem 0; border-top: 1px solid var(--line); }
.group > span { padding-right: .6rem; line-height: 1.25; }
.point { display: grid; grid-template-columns: 1fr var(--value); height: 18px; line-height: 18px; font-variant-numeric: tabular-nums; }
.point > span { font-size: .78rem; text-align: right; }
.track { position: relative; border-right: 1px solid var(--line); background: linear-gradient(90deg, var(--line) 1px, transparent 0) 0 0 / 25% 100%; }
.track i { position: absolute; }
.bar { top: 8px; height: 2px; background: var(--series); }
.dot { width: 10px; height: 10px; background: var(--series); }
.track .dot { top: 4px; margin-left: -5px; }
.limit { border-left: 2px solid var(--ink); }
.track .limit { height: 100%; margin-left: -1px; }
.axis { position: relative; height: 1.2rem; margin: 0 var(--value) 0 var(--label); font-size: .75rem; }
.axis span { position: absolute; transform: translateX(-50%); white-space: nowrap; }
.s0 { --series: var(--blue); } .s1 { --series: #e69f00; } .s2 { --series: #009e73; }
.s3 { --series: #cc79a7; } .s4 { --series: #d55e00; } .s5 { --series: var(--soft); }
.s0 .dot, .s5 .dot { border-radius: 50%; }
.s2 .dot { clip-path: polygon(50% 0, 100% 50%, 50% 100%, 0 50%); scale: 1.3; }
.s3 .dot { clip-path: polygon(50% 0, 100% 100%, 0 100%); }
.s4 .dot { clip-path: polygon(0 0, 100% 0, 50% 100%); }
.s5 .dot { border: 2px solid var(--series); background: var(--card); }
@media (max-width: 36rem) {
  h1 { align-items: center; line-height: 1.3; }
  dl { display: block; } dd + dt { margin-top: .5rem; }
  .group { display: block; } figure { --label: 0rem; } .track { margin-left: .5rem; } .axis { margin-left: .5rem; }
  .wide table, .wide tbody { display: block; }
  .wide thead, .wide td:empty { display: none; }
  .wide tr { display: flex; flex-wrap: wrap; gap: .25rem 1rem; padding: .6rem .8rem; }
  .wide tr + tr { border-top: 1px solid var(--line); }
  .wide td { padding: 0; border: 0; text-align: left; overflow-wrap: anywhere; }
  .wide td::before { content: attr(data-label); display: block; color: var(--soft); font-size: .72rem; font-weight: 400; }
}
`;
