import * as z from "zod";
import { newTestFolder, readyRevisionPlanner, requireDraftTesting } from "../../authoring/testing.ts";
import { facts } from "../../report/model.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import wdlTest, { planAndRun } from "../wdl/test.ts";
import { openStore, storeOptions } from "./options.ts";

const { fixtures, plan, approve, filter, images, isolation, executor, profile, sign_key } = wdlTest.input.shape;

export default defineCommand({
  summary: "Run fixtures on the revision that a mission found valid, under an approval of their own",
  positional: ["fixtures"],
  input: z
    .strictObject({
      fixtures,
      mission: described(
        z.string().min(1),
        "ID",
        "The mission whose ready revision stands in for the fixtures' sources.",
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
    .refine((it) => it.plan !== Boolean(it.approve), "Give --plan to see the digest, or --approve DIGEST to run it."),
  output: wdlTest.output,
  async run({ mission, store: folder, owner, ...input }, host) {
    const settings = loadSettings(input.config);
    requireDraftTesting(settings, input.isolation);
    const store = openStore({ store: folder, owner, config: input.config }, host);
    const out = input.out ?? (input.plan ? undefined : newTestFolder(settings, store.owner));
    const planner = readyRevisionPlanner(store, mission);
    const { results, ...outcome } = await planAndRun(
      wdlTest.input.parse({ ...input, out }),
      host,
      { ...settings, store_root: store.root.path },
      planner,
    );
    return outcome;
  },
  view(result, { mission, store, owner, ...input }, host) {
    const report = wdlTest.view(result, wdlTest.input.parse(input), host);
    const draft = result.plan?.draft;
    const subject = facts({
      Mission: mission,
      Draft: draft && `${draft.draft_id}, revision ${draft.revision}`,
      "Content digest": draft?.content_digest,
    });
    return { ...report, blocks: [subject, ...report.blocks] };
  },
});
