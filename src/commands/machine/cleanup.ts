import * as z from "zod";
import { countSchema } from "../../core/schemas.ts";
import { removeLeftovers } from "../../execution/leftovers.ts";
import { removeAbandonedPlaintext } from "../../lockbox/private-folder.ts";
import { facts } from "../../report/model.ts";
import { defineCommand } from "../define.ts";

export default defineCommand({
  summary: "Remove the containers, volumes, Slurm jobs, processes and private folders of runs that were killed",
  input: z.strictObject({}),
  output: z.object({
    containers: countSchema,
    volumes: countSchema,
    jobs: countSchema,
    processes: countSchema,
    folders: countSchema,
  }),
  async run(_, host) {
    // Tools are stopped first, so that none writes more plaintext. It goes even when they cannot be.
    const removed = await removeLeftovers(host).catch(async (error: unknown) => {
      await removeAbandonedPlaintext(host);
      throw error;
    });
    return { ...removed, folders: removed.folders + (await removeAbandonedPlaintext(host)).length };
  },
  view({ containers, volumes, jobs, processes, folders, problems = [] }) {
    const removed = containers + volumes + jobs + processes + folders > 0;
    return {
      outcome: problems.length > 0 ? "fail" : "pass",
      title: problems.length > 0 ? "Something is left" : removed ? "Removed what killed runs left" : "Nothing was left",
      blocks: removed
        ? [facts({ Containers: containers, Volumes: volumes, Jobs: jobs, Processes: processes, Folders: folders })]
        : [],
    };
  },
});
