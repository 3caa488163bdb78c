/** Sorts and filters a page's tables. Without it, the page shows every row in the order in which it was written. */
export const SCRIPT = String.raw`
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
`;
