import * as z from "zod";
import { listMissions } from "../../authoring/missions/missions.ts";
import { missionReport, missionReportSchema } from "../../authoring/missions/report.ts";
import { plural } from "../../core/text.ts";
import { table } from "../../report/table.ts";
import { defineCommand } from "../define.ts";
import { openStore, storeOptions } from "../draft/options.ts";

const entrySchema = missionReportSchema.omit({ plan: true, actions: true });

export default defineCommand({
  summary: "List this owner's missions, newest first",
  input: z.strictObject(storeOptions),
  output: z.object({ missions: z.array(entrySchema) }),
  run(input, host) {
    const { missions, problems } = listMissions(openStore(input, host));
    return { missions: missions.map((it) => entrySchema.parse(missionReport(it))), problems };
  },
  view: ({ missions }) => ({
    outcome: "neutral",
    title: plural(missions.length, "mission"),
    blocks: [
      table("", missions, {
        Mission: (it) => it.mission_id,
        Started: (it) => it.started_at,
        Draft: (it) => it.draft?.draft_id,
        Status: (it) => (it.stop_reason ? `stopped: ${it.stop_reason}` : it.status),
      }),
    ],
  }),
});
