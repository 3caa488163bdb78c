import * as z from "zod";
import { cancelMission } from "../../authoring/missions/missions.ts";
import { missionReport, missionReportSchema } from "../../authoring/missions/report.ts";
import { missionView } from "../../report/mission.ts";
import { defineCommand } from "../define.ts";
import { openStore, storeOptions } from "../draft/options.ts";
import { missionArgument } from "./options.ts";

export default defineCommand({
  summary: "Stop a mission for good; its revisions are kept",
  positional: ["mission"],
  input: z.strictObject({ mission: missionArgument, ...storeOptions }),
  output: missionReportSchema,
  run: (input, host) => missionReport(cancelMission(openStore(input, host), input.mission)),
  view: missionView,
});
