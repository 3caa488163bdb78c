import type { MissionPlan, TestTerms } from "../authoring/missions/plan.ts";
import type { MissionReport } from "../authoring/missions/report.ts";
import { STOPS } from "../authoring/missions/state.ts";
import { plural } from "../core/text.ts";
import { type Block, facts, type Report } from "./model.ts";
import { numeric, table } from "./table.ts";

export function termsBlocks(plan: MissionPlan): Block[] {
  const { objective, draft, content_digest, repair, covers, budgets, tests, runner } = plan;
  const rounds = tests ? `${plural(tests.rounds, "test")}, ` : "";
  const terms = facts({
    Objective: objective,
    Draft: draft ? `${draft.draft_id}, from revision ${draft.revision}` : "one new draft",
    Content: draft?.content_digest ?? content_digest,
    "Repair command": repair && `${JSON.stringify(repair)}, with your own rights`,
    Covers: `${covers.join(", ")}; no ${tests ? "promotion" : "test"}, installation or run`,
    "Stops at": `${rounds}${plural(budgets.actions, "action")}, ${plural(budgets.failures, "failure")}, one failure seen ${budgets.repeats} times, or ${budgets.wall_seconds} s`,
    miniwdl: runner.miniwdl,
  });
  return [terms, ...(tests ? testTermsBlocks(tests) : [])];
}

function testTermsBlocks({ fixtures, images, default_image, urls = {}, sandbox }: TestTerms): Block[] {
  return [
    { kind: "text", text: "Each test runs commands that have yet to be written, in a sandbox, on these fixtures." },
    table("", fixtures, {
      Fixture: (it) => it.id,
      Cases: numeric((it) => it.cases),
      Assertions: numeric((it) => it.assertions),
      Digest: (it) => it.digest,
    }),
    { kind: "list", title: "The only images that may run", items: [...new Set(Object.values(images))] },
    { kind: "list", title: "URLs whose local copies it may read", items: Object.keys(urls) },
    facts({
      "Default image": default_image,
      Isolation: sandbox.isolation,
      Executor: sandbox.executor,
      Profile: sandbox.profile,
    }),
  ];
}

function titleOf({ status, stop_reason, draft }: MissionReport): string {
  if (stop_reason) return `The mission stopped, as ${STOPS[stop_reason]}`;
  if (status === "active") return "The mission is active";
  const shown =
    status === "passed_tests"
      ? "passed the mission's fixtures"
      : "is valid and ready for an isolated test; the mission ran nothing";
  return `Revision ${draft?.revision} ${shown}`;
}

export function missionView(mission: MissionReport): Report {
  const { mission_id, status, stop_reason, success, plan, draft, used, actions, evidence } = mission;
  const { budgets, tests } = plan;
  return {
    outcome: stop_reason ? "fail" : success ? "pass" : "neutral",
    title: titleOf(mission),
    blocks: [
      facts({
        Mission: mission_id,
        Objective: plan.objective,
        Draft: draft && `${draft.draft_id}, revision ${draft.revision}`,
        Actions: `${used.actions} of ${budgets.actions}`,
        Failures: `${used.failures} of ${budgets.failures}`,
        Tests: tests && `${used.tests} of ${tests.rounds}`,
        Time: `${Math.round(used.wall_seconds)} s of ${budgets.wall_seconds} s`,
        Evidence: evidence?.out,
        "Manifest digest": evidence?.manifest_digest,
        Next:
          status === "ready_for_isolated_test"
            ? `benchlock draft test FIXTURE --mission ${mission_id} --plan`
            : undefined,
      }),
      table("", actions, {
        Action: (it) => it.kind,
        Revision: numeric((it) => it.draft?.revision),
        Outcome: (it) => it.outcome,
        Fingerprint: (it) => it.fingerprint?.slice("sha256:".length, 15),
        "First problem": (it) => it.diagnostics?.[0]?.message.slice(0, 100),
      }),
    ],
  };
}
