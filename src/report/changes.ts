import { groupsOf } from "../core/groups.ts";
import { formatCount, plural, some } from "../core/text.ts";
import type { Change } from "../gate/explain.ts";
import { type AlleleList, CHANGES, type Changes, type Finding, type Findings } from "../gate/variant-changes.ts";
import type { Verdict } from "../gate/verdict.ts";
import { spellVariant } from "../scoring/outcomes/error-line.ts";
import { describeCallset } from "../scoring/rows.ts";
import { TYPES } from "./figures.ts";
import type { Block, Detail, Table } from "./model.ts";
import { numeric, sampleColumn, table, withoutEmptyColumns } from "./table.ts";

/** A page lists this many changes. `changes.tsv` has no limit. */
export const MOST_LISTED = 10_000;

/** With more callsets than this, only the appendix names their changes. */
const MOST_DETAILED = 12;

const WORDS: Record<Finding, string> = {
  lost: "lost",
  newly_false: "newly false",
  gained: "gained",
  no_longer_false: "no longer false",
  missed: "missed",
  false_calls: "falsely called",
};

/** The more rows a table has, the fewer variants are named under each. */
export const namedInEach = (rows: number): number => Math.max(3, Math.floor(30 / rows));

export function describeList(what: string, { count, alleles }: AlleleList, most: number): Detail {
  const items = alleles.slice(0, most);
  const ending = items.length === 0 ? "." : items.length < count ? `, of which the first ${items.length} are:` : ":";
  return { text: `${plural(count, "variant")} ${what}${ending}`, items };
}

export function describeLists(findings: Findings, most: number): Detail[] {
  return (Object.keys(WORDS) as Finding[]).flatMap((finding) => {
    const list = findings[finding];
    const since = CHANGES.some((kind) => kind === finding) ? " since the baseline" : "";
    return list?.count ? [describeList(WORDS[finding] + since, list, most)] : [];
  });
}

const countOf = (changes: readonly Changes[], kind: Finding) =>
  changes.reduce((sum, it) => sum + (it[kind]?.count ?? 0), 0);

/** Says zero when it is zero, and why when it is not known. */
export function changeBlocks({ changes, naming }: Pick<Verdict, "changes" | "naming">): Block[] {
  const compared = changes.filter(({ not_compared }) => !not_compared);
  const changed = compared.filter((it) => CHANGES.some((kind) => it[kind]?.count));
  const totals = CHANGES.map((kind) => `${formatCount(countOf(compared, kind))} ${WORDS[kind]}`).join(", ");
  const whose = (part: readonly Changes[]) =>
    part.length === changes.length ? "" : ` for ${some(part.map(describeCallset))}`;
  const sentences = [
    ...(compared.length > 0 ? [`Variants since the baseline run${whose(compared)}: ${totals}.`] : []),
    ...groupsOf(changes, (it) => it.not_compared).flatMap((part) =>
      part[0].not_compared ? [`Variants were not compared${whose(part)}: ${part[0].not_compared.message}.`] : [],
    ),
    ...(naming === "withheld" && changes.some(({ missed }) => missed)
      ? ["Variants are not named, since the data is not public; on your own machine, --name-variants names them."]
      : []),
  ];
  const most = namedInEach(changed.length);
  const counts = CHANGES.map((kind) => [
    WORDS[kind].replace(/^./, (first) => first.toUpperCase()),
    numeric((it: Changes) => countOf([it], kind)),
  ]);
  return [
    { kind: "text", title: "Changes since the baseline", text: sentences.join("\n") },
    {
      ...table("", changed, {
        Sample: sampleColumn(changed),
        Callset: (it) => it.callset,
        ...Object.fromEntries(counts),
      }),
      details: changed.map(({ missed, false_calls, ...lists }) =>
        naming === "withheld" || changed.length > MOST_DETAILED ? [] : describeLists(lists, most),
      ),
    },
  ];
}

export function changedVariantsTable(changes: readonly Changes[], listed: readonly Change[]): Table {
  const total = CHANGES.reduce((sum, kind) => sum + countOf(changes, kind), 0);
  const extent =
    total > listed.length
      ? `This page lists ${formatCount(listed.length)} of the ${formatCount(total)}, losses first; changes.tsv has them all.`
      : `This page lists up to ${formatCount(MOST_LISTED)}, and so all of them, as does changes.tsv.`;
  const given = (field: string) => (field === "." ? "" : field);
  const rows = table(`Changed variants (${formatCount(total)})`, listed, {
    Change: (it) => WORDS[it.kind],
    Sample: (it) => it.sample,
    Callset: (it) => it.callset,
    Variant: (it) => spellVariant(it.variant),
    Type: (it) => TYPES[it.variant.type],
    Reason: (it) => given(it.variant.reason),
    "Truth GT": (it) => given(it.variant.truthGt),
    "Call GT": (it) => given(it.variant.queryGt),
    Strata: (it) => it.strata.join(", "),
  });
  const note = `${extent} The reason is that of the run in which the variant is an error.`;
  return { ...withoutEmptyColumns(rows), note, appendix: true };
}
