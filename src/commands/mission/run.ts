import * as z from "zod";
import { driveMission } from "../../authoring/missions/drive.ts";
import { planMission, startMission } from "../../authoring/missions/missions.ts";
import { missionReport, missionReportSchema } from "../../authoring/missions/report.ts";
import { digestSchema } from "../../core/schemas.ts";
import { missionView } from "../../report/mission.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand, described } from "../define.ts";
import { nameOption, openStore, storeOptions } from "../draft/options.ts";
import { testInMission } from "../draft/testing.ts";
import { readTerms, repairOptions, termsOptions } from "./options.ts";

export default defineCommand({
  summary:
    "Validate a draft and let your command repair it, until it is valid, passes its fixtures or a budget stops it",
  positional: ["repair"],
  input: z
    .strictObject({
      approve: described(digestSchema.optional(), "DIGEST", "The digest that `mission plan` gave for the same terms."),
      yes: z.boolean().default(false).describe("Approve the terms as they are given here."),
      ...termsOptions,
      ...repairOptions,
      repair: described(
        z.array(z.string()).min(1),
        "REPAIR...",
        "The repair command and its arguments, after `--`. No shell reads them.",
      ),
      name: nameOption,
      ...storeOptions,
    })
    .refine(
      ({ approve, yes }) => Boolean(approve) !== yes,
      "Give either --approve, with the digest from `mission plan`, or --yes.",
    )
    .refine(({ draft, from }) => draft || from, "Name what to repair, with --draft or --from."),
  output: missionReportSchema,
  run(input, host) {
    const store = openStore(input, host);
    return withMiniwdl(host, async (miniwdl) => {
      const { terms, change } = await readTerms(host, store, miniwdl, input);
      const started = startMission(store, terms, input.approve ?? planMission(store, terms).plan_digest, true);
      const first = change && { change, name: input.name };
      const { fixtures, isolation, executor, profile, config } = input;
      const test = async () =>
        (await testInMission(host, store, started.mission_id, { fixtures, isolation, executor, profile, config })).test
          .problems;
      const { mission, problems } = await driveMission(host, { store, miniwdl, mission: started, first, test });
      return { ...missionReport(mission), problems };
    });
  },
  view: missionView,
});
