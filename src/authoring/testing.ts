import { join, posix } from "node:path";
import { digestOf } from "../core/digest.ts";
import { fail } from "../core/problems.ts";
import { confines, type Isolation } from "../isolation/drivers/names.ts";
import type { Fixture } from "../wdl/fixtures/fixture.ts";
import { planTests } from "../wdl/fixtures/testing/plan.ts";
import { openPrivateRoot } from "../wdl/private-root.ts";
import { newRunId } from "../wdl/runs/record.ts";
import type { Settings } from "../wdl/settings.ts";
import { problem } from "./codes.ts";
import { type Content, sourceOf } from "./drafts/content.ts";
import { type Draft, exactRevision, readExact } from "./drafts/drafts.ts";
import { readMission } from "./missions/missions.ts";
import type { Mission } from "./missions/state.ts";
import { ownerFolder, type Store } from "./store.ts";

export function requireDraftTesting({ draft_testing, file }: Settings, isolation: Isolation): void {
  if (!draft_testing) {
    const hint = 'A test runs the draft\'s commands. To allow that, set "draft_testing": true in benchlock.json.';
    fail(problem("draft_testing_off", "Testing drafts is off.", { file, hint }));
  }
  if (!confines(isolation)) {
    const hint = "Choose another isolation; `benchlock doctor` shows which work here.";
    fail(problem("draft_test_unsandboxed", "A draft is never run without a sandbox.", { hint }));
  }
}

/** A mission that has ended with a valid revision, which a test with an approval of its own may run. */
export function readyMission(store: Store, id: string): Mission {
  const mission = readMission(store, id);
  if (mission.status === "ready_for_isolated_test" || mission.status === "passed_tests") return mission;
  const hint = "A mission is ready once it has ended with a valid revision.";
  return fail(problem("mission_not_ready", `The mission is ${mission.status}.`, { hint }));
}

/** The revision that a mission found valid, whatever the draft has become since. */
export function validRevision(store: Store, { draft }: Mission): Draft {
  if (!draft) fail(problem("mission_not_ready", "The mission has no draft."));
  return readExact(store, draft);
}

/** Plans fixtures with a revision in place of their own sources. */
export function revisionPlanner(draft: Draft, mission_id: string): typeof planTests {
  const { content } = draft;
  return async (host, miniwdl, selected, options) => {
    const cases = selected.map((it) => ({ ...it, source: sourceOf(content, entryFor(it.fixture, content)) }));
    const tests = await planTests(host, miniwdl, cases, options);
    const plan = { ...tests.plan, draft: { mission_id, ...exactRevision(draft) } };
    return { ...tests, plan, digest: digestOf(plan) };
  };
}

/** The draft's file with the name of the fixture's own, the closest by its folders; else the entrypoint. */
function entryFor({ value: { source } }: Fixture, { files, entrypoint }: Content): string {
  const named = "wdl" in source ? `/${posix.normalize(source.wdl)}` : "";
  const matches = files.map(({ path }) => path).filter((path) => named.endsWith(`/${path}`));
  return matches.sort((a, b) => b.length - a.length)[0] ?? entrypoint;
}

/** Where an owner's tests are kept when no folder is named: beside the runs, and so apart from the store. */
export function keptTestsFolder(runsRoot: string, owner: string): string {
  return join(runsRoot, "tests", ownerFolder(owner));
}

/** A name for one test's evidence; none without a runs root. */
export function newTestFolder({ runs_root }: Settings, owner: string): string | undefined {
  if (!runs_root) return undefined;
  return join(keptTestsFolder(openPrivateRoot(runs_root, "runs root").path, owner), newRunId(new Date()));
}
