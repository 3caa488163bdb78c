import * as z from "zod";
import { readMission } from "../../authoring/missions/missions.ts";
import { standingOf, standingSchema } from "../../authoring/missions/report.ts";
import { stopProblems } from "../../authoring/missions/state.ts";
import { readyMission, revisionPlanner, validRevision } from "../../authoring/testing.ts";
import { problem } from "../../core/codes.ts";
import { fail } from "../../core/problems.ts";
import { facts } from "../../report/model.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import wdlTest from "../wdl/test.ts";
import { standingBlocks } from "./action.ts";
import { openStore, storeOptions } from "./options.ts";
import { testDraft, testInMission } from "./testing.ts";

const { fixtures, plan, approve, filter, images, isolation, executor, profile, sign_key } = wdlTest.input.shape;

export default defineCommand({
  summary: "Run fixtures on the revision that a mission found valid, as its action or under an approval of their own",
  positional: ["fixtures"],
  input: z
    .strictObject({
      fixtures,
      mission: described(
        z.string().min(1),
        "ID",
        "The mission whose valid revision stands in for the fixtures' sources. With neither --plan nor --approve, it is charged for the test.",
      ),
      plan,
      approve,
      out: described(
        pathSchema.optional(),
        "DIR",
        "The evidence folder to write. Without it, one under `runs_root`, if that is set.",
      ),
      filter,
      images,
      isolation,
      executor,
      profile,
      sign_key,
      ...storeOptions,
    })
    .refine((it) => !(it.plan && it.approve), "Give --plan to see the digest, or --approve DIGEST to run it."),
  output: wdlTest.output.extend({ mission: standingSchema.optional() }),
  async run({ mission, store: folder, owner, ...input }, host) {
    const store = openStore({ store: folder, owner, config: input.config }, host);
    if (input.plan || input.approve)
      return testDraft(
        host,
        store,
        input,
        revisionPlanner(validRevision(store, readyMission(store, mission)), mission),
      );
    if (!readMission(store, mission).plan.tests)
      fail(problem("usage", "The mission covers no test. Give --plan to see a digest, or --approve DIGEST to run it."));
    const { outcome, mission: after } = await testInMission(host, store, mission, input);
    return { ...outcome, mission: standingOf(after), problems: [...outcome.problems, ...stopProblems(after)] };
  },
  view(result, { mission, store, owner, ...input }, host) {
    const report = wdlTest.view(result, wdlTest.input.parse(input), host);
    const draft = result.plan?.draft;
    const subject = facts({
      Mission: result.mission ? undefined : mission,
      Draft: draft && `${draft.draft_id}, revision ${draft.revision}`,
      "Content digest": draft?.content_digest,
    });
    return { ...report, blocks: [subject, ...report.blocks, ...standingBlocks(result.mission)] };
  },
});
