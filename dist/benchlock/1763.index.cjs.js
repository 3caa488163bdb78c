"use strict";exports.id=1763,exports.ids=[1763],exports.modules={61580:(function(e,t,n){n.d(t,{JL:()=>c,R1:()=>u,cF:()=>s,n3:()=>l,n9:()=>d});var r=n(66417),i=n(62041),a=n(47466),o=n(35499);function s(e){return(0,i.Vs)(e).map(e=>({sample:e.sample?.id,group:e.sample?.group,basis:(0,r.gp)(e),must_detect:e.gate?.must_detect?(0,r.nZ)(e,e.gate.must_detect):void 0}))}function c(e,t){let n=({sample:e},t)=>t.find(t=>t.sample===e),r=[...e,...t].flatMap(r=>n(r,e)&&n(r,t)?[]:r.sample??[]),i=e.flatMap(e=>{let r=n(e,t);return r?[...(0,o.tX)(e.basis,r.basis),...e.group===r.group?[]:[`group`]].map(t=>e.sample&&![`reference`,`method`].includes(t)?`${t} of ${e.sample}`:t):[]});return[...r.length>0?[`samples (only one has ${r.join(`, `)})`]:[],...new Set(i)]}function l(e,t,n){let r=e=>e?.callsets.find(e=>e.callset===n)?.sample;return t.some(t=>{let[n,i]=[e.find(({sample:e})=>e===t.sample),t].map(r);return n!==void 0&&i!==void 0&&n!==i})}function u(e,t){return(`samples`in e?e.samples:[e]).filter(e=>t===a.n6||e.sample===t)}function d(e,t,n,r){let[i,a]=[u(e,r),u(t,r)];return i.length===a.length&&c(i,a).length===0&&!l(i,a,n)}}),29918:(function(e,t,n){n.d(t,{BZ:()=>_,PH:()=>g,my:()=>h});var r=n(76760),i=n(66417),a=n(78068),o=n(87306),s=n(38889),c=n(21645),l=n(51400),u=n(26602),d=n(9647),f=n(35499),p=n(38100);let m={plan:a.parsePlan,scores:f.jL};async function h(e,t,n){return g(await(0,d.Jm)(e,t,{digest:n}))}function g(e,t=m){let n=e.root,[a,s]=[o.rs.plan,o.rs.scores].map(t=>(0,d.M)(e,t));a&&s||(0,l.fJ)((0,p.C)(`scores_missing`,`The evidence (${e.manifest.status}) holds no scores.`,{file:n,hint:"Run `execute` on a plan whose evaluation has a `builtin` matcher, or declares its `scores`."}));let f=(0,r.join)(n,o.rs.plan),h=t.plan((0,c.g7)(a,f),f);h.digest!==e.manifest.plan_digest&&(0,l.fJ)((0,u.C)(`manifest_invalid`,`The plan in the evidence is not the one that the manifest names.`,{file:f}));let g=_(s,(0,r.join)(n,o.rs.scores),t.scores);return`samples`in g?{evidence:e,plan:h,scores:g}:{evidence:e,plan:h,scores:{...g,callsets:(0,i._Q)(h.value,g.callsets)}}}function _(e,t,n=m.scores){return(0,s.Hh)((0,c.g7)(e,t),t,n)}}),32582:(function(e,t,n){n.d(t,{n:()=>i});let r=[1e-4,2e-4,5e-4,.001,.002,.0025,.005,.01,.02,.025,.05,.1,.15,.2];function i(e){let[t,n]=[e.reduce((e,t)=>Math.min(e,t),1),e.reduce((e,t)=>Math.max(e,t),0)],i=e=>{let n=1-e*Math.max(4,Math.ceil((1-t)/e-1e-9));return[0,1,2,3,4].map(t=>Number((n+t*e).toFixed(4)))},a=r.map(i).find(e=>Math.min(...e)>=0&&Math.max(...e)>=n)??i(.25),[o,s]=[Math.min(...a),Math.max(...a)];return{ticks:a,place:e=>(e-o)/(s-o)}}}),49420:(function(e,t,n){n.d(t,{S:()=>r});let r=`
@page { size: A4; margin: 14mm 12mm 16mm; font: 7pt system-ui, sans-serif; color: #59636e;
  @bottom-right { content: "Page " counter(page) " of " counter(pages); white-space: nowrap; } }
@media print {
  :root { --page: #fff; font-size: 11px; print-color-adjust: exact; }
  body { font-size: 1rem; }
  main, footer { max-width: none; padding: 0; }
  footer { margin-top: 1rem; }
  .contents, .table-filter { display: none; }
  ::details-content { display: block; content-visibility: visible; }
  summary { list-style: none; }
  pre { white-space: pre-wrap; }
  pre, .scroll { overflow: visible; }
  .scroll { border: 0; }
  table { font-size: .82rem; } details table { font-size: .72rem; } details th { font-size: .7rem; }
  th, td { padding: .2rem .35rem; }
  td.number { white-space: normal; }
  .long-name { min-width: 8em; }
  h2, summary, .guide, .key, figcaption, .group > b, tr:has(+ .under) { break-after: avoid; }
  thead, tr, dl, .group, .curves figure, section:has(> .form) { break-inside: avoid; }
  .axis { break-before: avoid; }
  .curves { grid-template-columns: repeat(4, 1fr); }
  .curves figure { padding: .5rem; }
}
`}),92058:(function(e,t,n){n.d(t,{Y:()=>r});let r=`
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
`}),55447:(function(e,t,n){n.d(t,{g_:()=>k,yQ:()=>T,K2:()=>C,Cf:()=>E,Ew:()=>D});var r=n(77598),i=n(18614),a=n(32582),o=n(29271);let[s,c,l,u]=[44,208,6,132];function d({series:e,panels:t}){let n=t.flatMap(({lines:e})=>e.flatMap(({points:e})=>e)),[r,i]=[(0,a.n)(n.map(([e])=>e)),(0,a.n)(n.map(([,e])=>e))],d=e=>(s+(c-s)*r.place(e)).toFixed(1),f=e=>(u-(u-l)*i.place(e)).toFixed(1),p=[...r.ticks.map(e=>`M${d(e)} ${l}V${u}`),...i.ticks.map(e=>`M${s} ${f(e)}H${c}`)],m=(0,o.qy)`<path d="${p}"/>
${r.ticks.map(e=>(0,o.qy)`<text x="${d(e)}" y="${u+12}" text-anchor="middle">${e}</text>`)}
${i.ticks.map(e=>(0,o.qy)`<text x="${s-4}" y="${f(e)}" dy="3" text-anchor="end">${e}</text>`)}
<text x="${(s+c)/2}" y="157" text-anchor="middle">Recall</text>
<text transform="translate(8 ${(l+u)/2}) rotate(-90)" text-anchor="middle">Precision</text>`,h=({series:t,label:n,points:r})=>{let i=r.map(([e,t])=>`${d(e)},${f(t)}`);return(0,o.qy)`<polyline class="line-${e.indexOf(t)}" points="${i[0]} ${i.join(` `)}"><title>${n}</title></polyline>`},g=e.map((e,t)=>(0,o.qy)`<svg width="26" height="6" aria-hidden="true"><line class="line-${t}" x1="1" x2="25" y1="3" y2="3"/></svg>${e}`),_=t.map(({title:e,lines:t})=>(0,o.qy)`<figure><figcaption>${e}</figcaption><svg viewBox="0 0 220 160" role="img" aria-label="Precision against recall of ${e}">${m}${t.map(h)}</svg></figure>\n`);return(0,o.qy)`<p class="key">${g}</p><div class="panels curves">${_}</div>`}var f=n(68409);function p({panels:e}){return(0,o.qy)`<div class="panels">${e.map(m)}</div>`}function m({title:e,groups:t}){let n=t.flatMap(e=>e.points),r=(0,a.n)(n.flatMap(({value:e,interval:t=[],limit:n=e})=>[e,...t,n])),i=e=>(100*r.place(e)).toFixed(2),s=({label:e,value:t,interval:n,limit:r,failed:a},s)=>{let c=[(0,f.B0)(t,r),n&&`interval ${n.map(e=>(0,f.B0)(e)).join(` to `)}`,r!==void 0&&`threshold ${(0,f.B0)(r)}`].filter(Boolean).join(`, `);return(0,o.qy)`<div class="point ${a&&`fail`}"><span>${e??s}</span><div class="track" role="img" aria-label="${c}" title="${c}">
${r!==void 0&&(0,o.qy)`<i class="limit" style="left:${i(r)}%"></i>`}
${n&&(0,o.qy)`<i class="bar" style="left:${i(n[0])}%;right:calc(100% - ${i(n[1])}%)"></i>`}<i class="dot" style="left:${i(t)}%"></i>
</div><span>${a&&`✕ `}${(0,f.B0)(t,r)}</span></div>`};return(0,o.qy)`<figure><figcaption>${e}</figcaption>
${t.map(({label:e,points:t})=>(0,o.qy)`<div class="group">${t.some(e=>e.label)&&(0,o.qy)`<b>${e}</b>`}${t.map(t=>s(t,e))}</div>\n`)}
<div class="axis" aria-hidden="true">${r.ticks.map(e=>(0,o.qy)`<span style="left:${i(e)}%">${e}</span>`)}</div></figure>`}var h=n(49420);let g=String.raw`
const LEAST_FILTERED = 16;
const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
const collator = new Intl.Collator("en", { numeric: true });

/** Each row with the details under it. */
function entriesOf(table) {
  const entries = [];
  for (const row of table.querySelectorAll("tbody tr"))
    if (row.classList.contains("under")) entries.at(-1).push(row);
    else entries.push([row]);
  return entries;
}

function sortBy(table, heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const numeric = heading.classList.contains("number");
  const keyed = entriesOf(table).map((rows) => {
    const text = rows[0].cells[heading.cellIndex].textContent;
    return { rows, text, value: Number.parseFloat(text.replaceAll(",", "")) };
  });
  keyed.sort((a, b) =>
    numeric
      ? Number.isFinite(b.value) - Number.isFinite(a.value) || direction * (a.value - b.value)
      : direction * collator.compare(a.text, b.text),
  );
  // Taking rows out one by one is many times slower.
  table.tBodies[0].replaceChildren();
  table.tBodies[0].append(...keyed.flatMap(({ rows }) => rows));
}

function filterBy(table, query) {
  const words = query.toLowerCase().split(/\s+/);
  const entries = entriesOf(table);
  const shown = entries.filter((rows) => {
    const text = rows.flatMap((row) => [...row.cells].map((cell) => cell.textContent)).join(" ").toLowerCase();
    const wanted = words.every((word) => text.includes(word));
    for (const row of rows) row.classList.toggle("filtered-out", !wanted);
    return wanted;
  });
  return shown.length.toLocaleString("en") + " of " + entries.length.toLocaleString("en") + " rows";
}

for (const table of document.querySelectorAll(".scroll > table")) {
  const { length } = table.tBodies[0].rows;
  for (const heading of length > 1 ? table.tHead.rows[0].cells : [])
    heading.replaceChildren(make("button", { textContent: heading.textContent, onclick: () => sortBy(table, heading) }));
  if (length < LEAST_FILTERED) continue;
  const [bar, count] = [make("div", { className: "table-filter" }), make("output")];
  const search = make("input", { type: "search", placeholder: "Filter by any words", ariaLabel: "Filter the table" });
  search.oninput = () => (count.value = filterBy(table, search.value));
  bar.append(search, count);
  table.parentElement.before(bar);
}

for (const link of document.querySelectorAll(".contents a"))
  link.onclick = () => void document.querySelector(link.hash + " > details")?.setAttribute("open", "");
`;var _=n(92058);let v=/\S{25}/;function y({columns:e,rows:t,outcomes:n,details:r,causes:i}){let a=e.map(({numeric:e},n)=>e?`number`:t.some(e=>v.test(e[n]??``))?`text long-name`:`text`),s=e.map(({label:e},t)=>(0,o.qy)`<th scope="col" class="${a[t]}">${e}</th>`),c=e.map(({label:e},t)=>(0,o.qy)`<td class="${a[t]}" data-label="${e}">`),l=new o.Ed(`</td>`),u=t.map((t,a)=>{let[s=`neutral`,u]=[n?.[a],i?.[a]],d=[...u?[(0,o.qy)`<p>${u.message} ${u.hint} <code>${u.code}</code></p>`]:[],...(r?.[a]??[]).map(b)];return(0,o.qy)`<tr class="${s}">${t.map((e,t)=>[c[t],e,l])}</tr>
${d.length>0&&(0,o.qy)`<tr class="${s} under"><td colspan="${e.length}">${d}</td></tr>\n`}`});return(0,o.qy)`<div class="scroll ${e.length>3&&`wide`}" tabindex="0"><table><thead><tr>${s}</tr></thead><tbody>${u}</tbody></table></div>`}function b({text:e,items:t}){return(0,o.qy)`<p>${e}</p>${t.length>0&&(0,o.qy)`<ul>${t.map(e=>(0,o.qy)`<li>${e}</li>`)}</ul>`}`}var x=n(14202);let S=[`default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`,`script-src 'sha256-${(0,r.createHash)(`sha256`).update(g).digest(`base64`)}'`].join(`; `);function C(e,t=[]){let n=`@page { @bottom-left { content: ${w(e.footer??e.title)}; } }`;return E(e.title,D(e,t),n)}function w(e){return`"${e.replace(/[^\w:.,-]/gu,e=>`\\${e.codePointAt(0)?.toString(16)} `)}"`}function T(e,t,n,r){return(0,o.qy)`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${e}">
<title>${t}</title>
${n}
</head>
<body>
${r}
</body>
</html>
`.source}function E(e,t,n=``){let r=(0,o.qy)`<main>\n${t}\n</main>\n<footer>benchlock ${i.x}</footer>\n<script>${new o.Ed(g)}<\/script>`;return T(S,e,(0,o.qy)`<style>${new o.Ed(_.Y+h.S+n)}</style>`,r)}function D(e,t=[]){let n={pass:`✓`,fail:`✕`,neutral:``}[e.outcome],r=(0,x.QP)(e),i=r.flatMap(({title:e},t)=>e?[(0,o.qy)`<a href="#part-${t}">${e}</a>`]:[]);return(0,o.qy)`<header class="${e.outcome}">
<h1>${n&&(0,o.qy)`<span class="mark" aria-hidden="true">${n}</span>`}<span>${e.title}</span></h1>
${e.subtitle&&(0,o.qy)`<p class="subtitle">${e.subtitle}</p>`}
${e.cautions?.map(e=>(0,o.qy)`<p class="caution">${e}</p>`)}
${t.length>0&&(0,o.qy)`<ul class="problems">${t.map(O)}</ul>`}
</header>
${i.length>=8&&(0,o.qy)`<nav class="contents" aria-label="Contents">${i}</nav>`}
${r.map((e,t)=>(0,o.qy)`<div id="part-${t}">${A(e)}</div>`)}`}function O(e){let[t,...n]=e.message.split(`
`),r=(0,x.dE)(e);return(0,o.qy)`<li>${r&&`${r}: `}${t} <code>${e.code}</code>
${n.length>0&&(0,o.qy)`<pre>${n.join(`
`)}</pre>`}${e.hint&&(0,o.qy)`<p>${e.hint}</p>`}</li>`}function k(...e){return(0,o.qy)`${(0,x.QP)({blocks:e}).map(A)}`}function A(e){let{title:t}=e,n=(0,o.qy)`${`note`in e&&e.note&&(0,o.qy)`<p class="guide">${e.note}</p>`}${j(e)}`;return e.kind===`table`&&e.appendix?(0,o.qy)`<details><summary>${t}</summary>${n}</details>\n`:(0,o.qy)`<section>${t&&(0,o.qy)`<h2>${t}</h2>`}${n}</section>\n`}function j(e){switch(e.kind){case`text`:return(0,o.qy)`<p>${e.text}</p>`;case`code`:return(0,o.qy)`<pre tabindex="0">${e.text}</pre>`;case`facts`:return(0,o.qy)`<dl>${e.facts.map(([e,t])=>(0,o.qy)`<dt>${e}</dt><dd>${t}</dd>`)}</dl>`;case`list`:{let t=e.items.every(e=>e.length<64);return(0,o.qy)`<ul class="${t?`short`:`long`}">${e.items.map(e=>(0,o.qy)`<li>${e}</li>`)}</ul>`}case`table`:return y(e);case`plot`:return p(e);case`curves`:return d(e);case`form`:return(0,o.qy)`<div class="form">${e.fields.map(e=>(0,o.qy)`<span>${e}</span>`)}</div>`}}}),29271:(function(e,t,n){n.d(t,{Ed:()=>i,My:()=>r,qy:()=>a});function r(e){return e.toWellFormed().replace(/[^\P{Cc}\n\r\t]|[\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu,`�`).replace(/[&<>"']/g,e=>`&#${e.charCodeAt(0)};`)}class i{source;constructor(e){this.source=e}}function a(e,...t){return new i(e.map((e,n)=>e+o(t[n])).join(``))}function o(e){return e instanceof i?e.source:typeof e==`object`?e.map(o).join(``):e===void 0||e===!1?``:r(String(e))}})};