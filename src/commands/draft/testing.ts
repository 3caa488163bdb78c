import type * as z from "zod";
import { act } from "../../authoring/missions/act.ts";
import { readMission } from "../../authoring/missions/missions.ts";
import { heldToTerms } from "../../authoring/missions/test-terms.ts";
import type { Store } from "../../authoring/store.ts";
import { newTestFolder, requireDraftTesting, revisionPlanner, validRevision } from "../../authoring/testing.ts";
import type { Host } from "../../core/host.ts";
import type { planTests } from "../../wdl/fixtures/testing/plan.ts";
import { loadSettings } from "../../wdl/settings.ts";
import wdlTest, { planAndRun } from "../wdl/test.ts";

type TestInput = z.input<typeof wdlTest.input>;

/** `wdl test`, under the rules for drafts. */
export async function testDraft(host: Host, store: Store, given: TestInput, planner: typeof planTests) {
  const input = wdlTest.input.parse(given);
  const settings = loadSettings(input.config);
  requireDraftTesting(settings, input.isolation);
  const out = input.out ?? (input.plan ? undefined : newTestFolder(settings, store.owner));
  const apart = { ...settings, store_root: store.root.path };
  const { results, ...outcome } = await planAndRun({ ...input, out }, host, apart, planner);
  return outcome;
}

/** Tests a mission's valid revision as one of its actions, under the mission's own approval. */
export async function testInMission(host: Host, store: Store, id: string, input: TestInput) {
  const actor = { store, mission: id, host };
  let running: ReturnType<typeof testDraft> | undefined;
  try {
    return await act(actor, "test", readMission(store, id).draft?.draft_id, async (signal, mission) => {
      const draft = validRevision(store, mission);
      running = testDraft({ ...host, signal }, store, input, heldToTerms(mission, revisionPlanner(draft, id)));
      const outcome = await running;
      const evidence =
        "out" in outcome && outcome.out ? { out: outcome.out, manifest_digest: outcome.manifest_digest } : undefined;
      return { draft, outcome, test: { problems: outcome.problems, evidence } };
    });
  } finally {
    // A mission that stops does not wait for its action, whose sandbox must be gone before we answer.
    await running?.catch(() => {});
  }
}
