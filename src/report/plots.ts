import { groupsOf } from "../core/groups.ts";
import { plural } from "../core/text.ts";
import type { Check } from "../gate/checks.ts";
import { describeCallset, type Row } from "../scoring/rows.ts";
import type { Curve } from "../scoring/scores.ts";
import { intervalOf, TYPES } from "./figures.ts";
import type { Curves, Estimate, Plot } from "./model.ts";
import { ceilingOf } from "./ranking.ts";
import { isPooled, isSize, isWidest } from "./scores.ts";

/** About as many as one printed sheet holds. */
const MOST_POINTS = 60;

/** Every threshold. In a study, each callset is drawn where it has the least room. */
export function thresholdPlot(checks: readonly Check[], rows: readonly Row[]): Plot {
  const drawn = checks.flatMap(({ value, limit, callset, ...check }) =>
    typeof value === "number" && limit !== undefined && callset ? [{ ...check, value, limit, callset }] : [],
  );
  const room = ({ value, limit, passed }: (typeof drawn)[number]) => Math.abs(value - limit) * (passed ? 1 : -1);
  const panels = groupsOf(drawn, ({ name, requirement }) => [name, requirement]).map((held) => ({
    title: `${held[0].name}: ${held[0].requirement}`,
    groups: groupsOf(held, ({ callset }) => callset).map((own) => {
      const check = own.reduce((a, b) => (room(b) < room(a) ? b : a));
      const { sample, callset, type, stratum, metric, value, limit, passed } = check;
      const row = rows.find(
        (it) => it.callset === callset && it.sample === sample && it.stratum === stratum && it.type === type,
      );
      const interval = row && (metric === "recall" || metric === "precision") ? intervalOf(row, metric) : undefined;
      return {
        label: isPooled(check) ? callset : describeCallset(check),
        points: [{ value, interval, limit, failed: !passed }],
      };
    }),
  }));
  const where = drawn.some(({ sample }) => sample)
    ? " Each callset is drawn for the sample, or else the pool, in which it does worst."
    : "";
  const note = `The dot is the figure that was judged, the bar its 95% interval, and the upright line the last value that passes.${where}`;
  return { kind: "plot", title: "Thresholds", note, panels };
}

/** Of a study, they show the pool. */
export function scorePlots(all: readonly Row[]): Plot[] {
  const rows = all.filter(isPooled);
  const callsets = new Set(rows.map(({ callset }) => callset)).size;
  const plot = (title: string, groups: [Row, ...Row[]][], labelOf: (row: Row) => string): Plot => ({
    kind: "plot",
    title,
    panels: (["recall", "precision"] as const)
      .map((metric) => ({
        title: `${metric === "recall" ? "Recall" : "Precision"}, with 95% interval`,
        groups: groups
          .map((own) => ({
            label: labelOf(own[0]),
            points: own.flatMap((row) => estimateOf(row, metric, callsets > 1 ? row.callset : undefined)),
          }))
          .filter(({ points }) => points.length > 0),
      }))
      .filter(({ groups }) => groups.length > 0),
  });
  const grouped = (drawn: (row: Row) => boolean) => groupsOf(rows.filter(drawn), (it) => [it.type, it.stratum]);
  const onlyTotals = rows.every(({ type }) => type === "all");
  const strata = grouped((row) => row.stratum !== "all" && isWidest(row) && !isSize(row));
  const most = Math.ceil(MOST_POINTS / callsets);
  const ease = (own: Row[]) => own.reduce((sum, row) => sum + ceilingOf(row), 0);
  const hardest = strata.length > most ? strata.toSorted((a, b) => ease(a) - ease(b)).slice(0, most) : strata;
  return [
    plot(
      rows.some(({ type }) => type === "sv") ? "By size" : "By variant type and indel size",
      grouped((row) => isSize(row) || (row.stratum === "all" && (onlyTotals || row.type !== "all"))),
      (row) => (isSize(row) ? `${TYPES[row.type]} ${row.stratum.slice("size:".length)} bp` : TYPES[row.type]),
    ),
    plot(
      hardest === strata ? "By stratum" : `The ${most} hardest of ${plural(strata.length, "stratum", "strata")}`,
      hardest,
      ({ stratum }) => stratum.replace(/^af:/, "AF "),
    ),
  ];
}

function estimateOf(row: Row, metric: "recall" | "precision", label?: string): Estimate[] {
  const value = row[metric];
  return value === null ? [] : [{ label, value, interval: intervalOf(row, metric) }];
}

export function curvePlot(all: readonly Curve[] = []): Curves {
  const curves = all.filter(({ type, points }) => type !== "all" && points.length > 0);
  const each = curves.some(({ sample }) => sample) ? " Each sample has its own lines." : "";
  return {
    kind: "curves",
    title: "Precision-recall curves",
    note: `From left to right, calls of ever lower ${curves[0]?.field} are let in. A line starts at half of its final recall.${each}`,
    series: [...new Set(curves.map(({ type }) => TYPES[type]))],
    panels: groupsOf(curves, ({ callset }) => callset).map((own) => ({
      title: own[0].callset,
      lines: own.map((curve) => ({
        series: TYPES[curve.type],
        label: `${describeCallset(curve)}: ${TYPES[curve.type]}`,
        points: upperHalf(curve.points).map(({ recall, precision }) => [recall, precision]),
      })),
    })),
  };
}

/** The precision of the first few calls is noise, and would take up the whole axis. */
function upperHalf(points: Curve["points"]): Curve["points"] {
  return points.filter(({ recall }) => recall >= (points.at(-1)?.recall ?? 0) / 2);
}
