import * as z from "zod";
import { startMission } from "../../authoring/missions/missions.ts";
import { missionReport, missionReportSchema } from "../../authoring/missions/report.ts";
import { digestSchema } from "../../core/schemas.ts";
import { missionView } from "../../report/mission.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand, described } from "../define.ts";
import { openStore, storeOptions } from "../draft/options.ts";
import { readTerms, termsOptions } from "./options.ts";

export default defineCommand({
  summary: "Start an approved mission, whose actions you then take one by one",
  input: z.strictObject({
    approve: described(digestSchema, "DIGEST", "The digest that `mission plan` gave for the same terms."),
    ...termsOptions,
    ...storeOptions,
  }),
  output: missionReportSchema,
  async run(input, host) {
    const store = openStore(input, host);
    const { terms } = await withMiniwdl(host, (miniwdl) => readTerms(host, store, miniwdl, input));
    return missionReport(startMission(store, terms, input.approve, host.agent !== undefined));
  },
  view: missionView,
});
