import * as z from "zod";
import { hostPath } from "../../comparison/inputs/locations.ts";
import { selectAtHand, selectComparators, slotsOf } from "../../comparison/inputs/selection.ts";
import { toolsOf } from "../../comparison/plan/commands.ts";
import { readPlan } from "../../comparison/plan/read.ts";
import { resolvePlan } from "../../comparison/plan/resolve.ts";
import { isSlot } from "../../comparison/plan/tool-schema.ts";
import { plural } from "../../core/text.ts";
import { inert } from "../../report/terminal.ts";
import { defineCommand, described } from "../define.ts";
import { locationOptions, planArgument } from "./options.ts";

export default defineCommand({
  summary: "List the files that a run needs, one a line, for staging them",
  positional: ["plan"],
  input: z.strictObject({
    plan: planArgument,
    only: described(
      z.string().optional(),
      "ID",
      "List only what this comparator needs, or `ID@SAMPLE` for one sample, which never includes the truth.",
    ),
    root: locationOptions.root,
  }),
  output: z.object({
    files: z.array(
      z.object({
        path: z.string().describe("As the plan has it."),
        root: z.string().optional(),
        local_path: z
          .string()
          .optional()
          .describe("Where it must lie on this machine. Absent while its root is not set."),
        sha256: z.string().optional(),
        kind: z.string(),
        input: z.string().optional(),
      }),
    ),
    images: z.array(z.string()).describe("Those that the plan names. `images pull` also finds a workflow's."),
    slots: z.array(z.string()),
  }),
  run({ plan: file, only, root }) {
    const plan = resolvePlan(readPlan(file, { unpinned: true }));
    const selection = only === undefined ? selectAtHand(plan) : selectComparators(plan, only);
    const files = selection.files.flatMap(({ source, sha256, kind, input }) => {
      if (isSlot(source)) return [];
      const local_path = hostPath(file, { root, slot: {} }, source);
      return [{ path: source.path, root: source.root, local_path, sha256, kind, input }];
    });
    return {
      files: [...new Map(files.map((it) => [`${it.root}/${it.path}`, it])).values()],
      images: [
        ...new Set(
          toolsOf(selection.commands).flatMap(({ tool }) => (typeof tool.image === "string" ? [tool.image] : [])),
        ),
      ],
      slots: slotsOf(selection),
    };
  },
  view: ({ files }) => ({
    outcome: "neutral",
    title: `The run needs ${plural(files.length, "file")}`,
    blocks: [],
    plain: inert(files.map(({ path, root }) => `${root ? `${root}:` : ""}${path}\n`).join("")),
  }),
});
