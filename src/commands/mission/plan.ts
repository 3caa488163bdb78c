import * as z from "zod";
import { planMission } from "../../authoring/missions/missions.ts";
import { missionPlanSchema } from "../../authoring/missions/plan.ts";
import { digestSchema } from "../../core/schemas.ts";
import { termsBlocks } from "../../report/mission.ts";
import { facts } from "../../report/model.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand } from "../define.ts";
import { openStore, storeOptions } from "../draft/options.ts";
import { readTerms, repairOptions, termsOptions } from "./options.ts";

export default defineCommand({
  summary: "Print a mission's terms and the digest to approve; nothing starts",
  positional: ["repair"],
  input: z.strictObject({ ...termsOptions, ...repairOptions, ...storeOptions }),
  output: z.object({ plan_digest: digestSchema, plan: missionPlanSchema }),
  async run(input, host) {
    const store = openStore(input, host);
    const { terms } = await withMiniwdl(host, (miniwdl) => readTerms(host, store, miniwdl, input));
    return planMission(store, terms);
  },
  view: ({ plan, plan_digest }) => ({
    outcome: "neutral",
    title: `A mission to write or repair one draft${plan.tests ? ", and to run its tests" : ""}`,
    blocks: [...termsBlocks(plan), facts({ "Plan digest": plan_digest })],
  }),
});
