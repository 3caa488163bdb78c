import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { problem } from "../../comparison/codes.ts";
import { EXAMPLE_PLAN, exampleFiles } from "../../comparison/example/files.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny } from "../../core/problems.ts";
import { listFolder } from "../../core/tree.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import pin from "./pin.ts";

const PLAN_FOLDER = "benchlock";

export default defineCommand({
  summary: "Write a working plan, its example data and workflow files",
  positional: ["dir"],
  input: z.strictObject({
    dir: described(pathSchema.default("."), "DIR", "The repository's root."),
    branch: described(
      z
        .string()
        .regex(/^\w[\w./-]*$/, "must be a branch name")
        .default("main"),
      "NAME",
      "The branch that pull requests merge into.",
    ),
    uses: described(
      z
        .string()
        .regex(/^[\w.-]+\/[\w.-]+@[\w./-]+$/, "must be OWNER/REPO@REF")
        .default("benchlock/benchlock@v1"),
      "OWNER/REPO@REF",
      "Where the workflows find these actions. A commit is safer than a tag.",
    ),
  }),
  output: z.object({ plan: z.string(), files: z.array(z.string()) }),
  async run({ dir, ...options }, host) {
    const files = [
      ...Object.entries(exampleFiles()).map(([path, text]) => [join(dir, PLAN_FOLDER, path), text] as const),
      [
        join(dir, PLAN_FOLDER, ".gitattributes"),
        "# Pinned files must keep their bytes on every platform.\n* -text\n",
      ] as const,
      ...workflows(host, options).map(([name, text]) => [join(dir, ".github", "workflows", name), text] as const),
    ];
    const taken = files.filter(([file]) => lstatSync(file, { throwIfNoEntry: false }));
    const hint = "Nothing was written. Move it away, or name another folder.";
    failIfAny(taken.map(([file]) => problem("file_exists", "This file exists already.", { file, hint })));
    for (const [file, text] of files) writeNew(file, text);
    const plan = join(dir, PLAN_FOLDER, EXAMPLE_PLAN);
    await pin.run(pin.input.parse({ file: plan }), host);
    return { plan, files: files.map(([file]) => file) };
  },
  view: ({ plan, files }) => ({
    outcome: "pass",
    title: `Wrote ${plan}, with made-up data and workflows`,
    blocks: [
      { kind: "list", title: "Workflows", items: files.filter((file) => file.endsWith(".yml")) },
      {
        kind: "code",
        title: "Next",
        text: `  benchlock execute ${plan} --out evidence\n  benchlock gate evidence --out report`,
      },
      {
        kind: "text",
        text: "Then put your own files and callers in the plan, and run `benchlock pin --update` on it. Its variants count as patient data: reports count them, and actions do not upload them.",
      },
    ],
  }),
});

function workflows({ installRoot }: Host, { branch, uses }: { branch: string; uses: string }): [string, string][] {
  const [repository, ref] = uses.split("@");
  return listFolder(join(installRoot, "templates")).map((name) => [
    name,
    readFileSync(join(installRoot, "templates", name), "utf8")
      .replace(/benchlock\/benchlock([\w/-]*)@v1/g, `${repository}$1@${ref}`)
      .replace("branches: [main]", `branches: [${JSON.stringify(branch)}]`),
  ]);
}
