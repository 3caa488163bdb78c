import type { MissionPlan } from "../authoring/missions/plan.ts";
import type { MissionReport } from "../authoring/missions/report.ts";
import { STOPS } from "../authoring/missions/state.ts";
import { plural } from "../core/text.ts";
import { type Block, facts, type Report } from "./model.ts";

export function termsBlock({ objective, draft, content_digest, repair, covers, budgets, runner }: MissionPlan): Block {
  return facts({
    Objective: objective,
    Draft: draft ? `${draft.draft_id}, from revision ${draft.revision}` : "one new draft",
    Content: draft?.content_digest ?? content_digest,
    "Repair command": repair && `${JSON.stringify(repair)}, with your own rights`,
    Covers: `${covers.join(", ")}; no test, installation or run`,
    "Stops at": `${plural(budgets.actions, "action")}, ${plural(budgets.failures, "failure")}, one failure seen ${budgets.repeats} times, or ${budgets.wall_seconds} s`,
    miniwdl: runner.miniwdl,
  });
}

export function missionView({ mission_id, status, stop_reason, plan, draft, used, actions }: MissionReport): Report {
  const { budgets } = plan;
  const ready = status === "ready_for_isolated_test";
  return {
    outcome: stop_reason ? "fail" : "neutral",
    title: stop_reason
      ? `The mission stopped, as ${STOPS[stop_reason]}`
      : ready
        ? `Revision ${draft?.revision} is valid and ready for an isolated test; the mission ran nothing`
        : "The mission is active",
    blocks: [
      facts({
        Mission: mission_id,
        Objective: plan.objective,
        Draft: draft && `${draft.draft_id}, revision ${draft.revision}`,
        Actions: `${used.actions} of ${budgets.actions}`,
        Failures: `${used.failures} of ${budgets.failures}`,
        Time: `${Math.round(used.wall_seconds)} s of ${budgets.wall_seconds} s`,
        Next: ready ? `benchlock draft test FIXTURE --mission ${mission_id} --plan` : undefined,
      }),
      {
        kind: "table",
        columns: [
          { label: "Action" },
          { label: "Revision", numeric: true },
          { label: "Outcome" },
          { label: "Fingerprint" },
          { label: "First problem" },
        ],
        rows: actions.map((it) => [
          it.kind,
          String(it.draft?.revision ?? ""),
          it.outcome,
          it.fingerprint?.slice("sha256:".length, 15) ?? "",
          it.diagnostics?.[0]?.message.slice(0, 100) ?? "",
        ]),
      },
    ],
  };
}
