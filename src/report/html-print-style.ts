/** Nothing on paper scrolls, folds or is filtered out. */
export const PRINT_STYLE = `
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
`;
