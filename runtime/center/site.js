// Search, filters, copying and source ranges. Every page reads well without this script.

function setUpFinder(finder) {
  const search = finder.querySelector("[type=search]");
  const filters = [...finder.querySelectorAll("[type=radio]")];
  const more = finder.querySelector("[data-more]");
  const pageSize = Number(finder.dataset.pageSize);
  const items = [...finder.querySelectorAll("[data-words]")].map((element) => ({
    element,
    words: element.dataset.words.toLowerCase(),
    facets: element.dataset.facets.split("|"),
  }));
  const facet = () => filters.find(({ checked }) => checked).value;
  let shown = items.slice(0, pageSize);

  function show(limit) {
    const words = search.value.toLowerCase().split(/\s+/);
    const wanted = facet();
    const matches = items.filter(
      (it) => (!wanted || it.facets.includes(wanted)) && words.every((word) => it.words.includes(word)),
    );
    for (const { element } of shown) element.classList.add("unshown");
    shown = matches.slice(0, limit);
    for (const { element } of shown) element.classList.remove("unshown");
    more.hidden = shown.length === matches.length;
    const count = (list) => list.length.toLocaleString("en");
    finder.querySelector("[role=status]").textContent =
      matches.length > 0 ? `Showing ${count(shown)} of ${count(matches)}` : `No ${finder.dataset.finder} match`;
  }

  // The address holds the search and how many rows are shown, so that both can be shared and survive going back.
  function readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    search.value = address.get("q") ?? "";
    (filters.find(({ value }) => value === address.get("show")) ?? filters[0]).checked = true;
    show(Math.max(pageSize, Number(address.get("rows")) || 0));
  }

  function update(limit) {
    const state = { q: search.value, show: facet(), rows: limit > pageSize && limit };
    const address = new URLSearchParams(Object.entries(state).filter(([, it]) => it));
    history.replaceState(null, "", address.size > 0 ? `#${address}` : location.pathname);
    show(limit);
  }

  finder.addEventListener("input", () => update(pageSize));
  more.addEventListener("click", () => {
    const before = shown.length;
    update(before + pageSize);
    shown[before].element.querySelector("a").focus();
  });
  search.addEventListener("keydown", ({ key }) => key === "Enter" && shown[0]?.element.querySelector("a").focus());
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  addEventListener("hashchange", readAddress);
  readAddress();
}

/** Marks all the lines of a node, and scrolls its listing so that the graph stays in view where both fit. */
function showLines(id) {
  const first = document.getElementById(id);
  if (!first?.matches(".line")) return;
  for (const it of document.querySelectorAll(".chosen")) it.classList.remove("chosen");
  for (const link of document.querySelectorAll(`.graph a[href="#${id}"]`)) link.classList.add("chosen");
  let line = first;
  for (let left = Number(first.dataset.lines ?? 1); line && left > 0; left--, line = line.nextElementSibling)
    line.classList.add("chosen");
  const listing = first.closest("pre");
  listing.closest("details").open = true;
  listing.scrollTop = first.offsetTop - 60;
  listing.scrollIntoView({ block: "nearest" });
}

async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // A page from a plain HTTP server has no clipboard.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  button.addEventListener("blur", () => Object.assign(button, { textContent: "Copy" }), { once: true });
}

document.querySelectorAll("[data-finder]").forEach(setUpFinder);
for (const graph of document.querySelectorAll(".graph")) {
  const toggle = document.querySelector("[data-actual-size]").parentElement;
  const fits = () => graph.firstElementChild.width.baseVal.value <= graph.clientWidth;
  new ResizeObserver(() => graph.clientWidth > 0 && toggle.classList.toggle("needless", fits())).observe(graph);
}
// Following the link would put its anchor in place of the search that the address holds.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.querySelector("main").focus();
});
addEventListener("click", (event) => {
  if (event.target.matches("[data-copy]")) copy(event.target);
  const href = event.target.closest('a[href^="#f"]')?.getAttribute("href");
  if (!href) return;
  event.preventDefault();
  history.replaceState(null, "", href);
  showLines(href.slice(1));
});
addEventListener("hashchange", () => showLines(location.hash.slice(1)));
showLines(location.hash.slice(1));
