import * as z from "zod";
import { readMission } from "../../authoring/missions/missions.ts";
import { missionReport, missionReportSchema } from "../../authoring/missions/report.ts";
import { missionView } from "../../report/mission.ts";
import { defineCommand } from "../define.ts";
import { openStore, storeOptions } from "../draft/options.ts";
import { missionArgument } from "./options.ts";

export default defineCommand({
  summary: "Report a mission's status, its budgets and each of its actions",
  positional: ["mission"],
  input: z.strictObject({ mission: missionArgument, ...storeOptions }),
  output: missionReportSchema,
  run: (input, host) => missionReport(readMission(openStore(input, host), input.mission)),
  view: missionView,
});
