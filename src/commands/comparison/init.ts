import { lstatSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { problem } from "../../comparison/codes.ts";
import { pinDraft } from "../../comparison/draft/pin-draft.ts";
import { EXAMPLE_PLAN, exampleFiles } from "../../comparison/example/files.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { fail, failIfAny } from "../../core/problems.ts";
import { listFolder } from "../../core/tree.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { type DraftFlags, draftFlags, draftOf } from "./draft-flags.ts";
import pin from "./pin.ts";

const PLAN_FOLDER = "benchlock";
const GATE_WORKFLOW = "benchlock.yml";

type File = readonly [path: string, text: string];

export default defineCommand({
  summary: "Write a working plan and its workflows, for example data or for your own files",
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
    ...draftFlags,
    reference: described(
      pathSchema.optional(),
      "FASTA",
      "Write a plan for your own files, as `compare` does, and no example.",
    ),
  }),
  output: z.object({ plan: z.string(), files: z.array(z.string()) }),
  async run({ dir, branch, uses, reference, ...others }, host) {
    const plan = join(dir, PLAN_FOLDER, EXAMPLE_PLAN);
    const templates = workflows(host, { branch, uses }).map(
      ([name, text]): File => [join(dir, ".github", "workflows", name), text],
    );
    if (reference) {
      const gating = templates.filter(([file]) => basename(file) === GATE_WORKFLOW);
      return { plan, ...(await writeOwnPlan(host, plan, { ...others, reference }, gating)) };
    }
    const { stratum, ...optional } = others;
    if ([...Object.values(stratum), ...Object.values(optional)].some((value) => value !== undefined))
      fail(coreProblem("usage", "--reference is required to write a plan for your own files."));
    return { plan, files: await writeExample(host, plan, templates) };
  },
  view: ({ plan, files }, { reference }) => ({
    outcome: "pass",
    title: reference ? `Wrote ${plan}, pinned, and its workflow` : `Wrote ${plan}, with made-up data and workflows`,
    blocks: [
      { kind: "list", title: "Workflows", items: files.filter((file) => file.endsWith(".yml")) },
      {
        kind: "code",
        title: "Next",
        text: `  benchlock execute ${plan} --out evidence\n  benchlock gate evidence --out report`,
      },
      {
        kind: "text",
        text: reference
          ? `The plan scores these VCFs and runs no caller, so a pull request is judged only by the VCFs that it replaces and pins. To gate the caller itself, give the plan a comparator with "mode": "execute", as in the tutorial. In the workflow, stage the files that \`benchlock inputs ${plan}\` lists and the repository does not hold.`
          : "Then put your own files and callers in the plan, and run `benchlock pin --update` on it. Its variants count as patient data: reports count them, and actions do not upload them.",
      },
    ],
  }),
});

async function writeOwnPlan(host: Host, file: string, flags: DraftFlags, others: readonly File[]) {
  const files = [file, ...others.map(([path]) => path)];
  requireAbsent(files);
  const { draft, warnings } = await draftOf(flags);
  const { plan } = await pinDraft(host, draft, file);
  writeAll([[file, plan.text], ...others]);
  const hint = "Add a `gate` to the plan, or write it again with --min.";
  const ungated = plan.value.gate
    ? []
    : [problem("gate_cannot_pass", "The gate cannot pass: it has no threshold.", { file, hint })];
  return { files, warnings: [...warnings, ...plan.warnings, ...ungated] };
}

async function writeExample(host: Host, plan: string, others: readonly File[]): Promise<string[]> {
  const own = {
    ...exampleFiles(),
    ".gitattributes": "# Pinned files must keep their bytes on every platform.\n* -text\n",
  };
  const files = [...Object.entries(own).map(([path, text]): File => [join(dirname(plan), path), text]), ...others];
  requireAbsent(files.map(([file]) => file));
  writeAll(files);
  await pin.run(pin.input.parse({ file: plan }), host);
  return files.map(([file]) => file);
}

function requireAbsent(files: readonly string[]): void {
  const taken = files.filter((file) => lstatSync(file, { throwIfNoEntry: false }));
  const hint = "Nothing was written. Move it away, or name another folder.";
  failIfAny(taken.map((file) => problem("file_exists", "This file exists already.", { file, hint })));
}

function workflows({ installRoot }: Host, { branch, uses }: { branch: string; uses: string }): [string, string][] {
  const [repository, ref] = uses.split("@");
  return listFolder(join(installRoot, "templates")).map((name) => [
    name,
    readFileSync(join(installRoot, "templates", name), "utf8")
      .replace(/benchlock\/benchlock([\w/-]*)@v1/g, `${repository}$1@${ref}`)
      .replace("branches: [main]", `branches: [${JSON.stringify(branch)}]`),
  ]);
}

/** All or none, so that `init` can be run again after a failure. */
function writeAll(files: readonly File[]): void {
  for (const [index, [file, text]] of files.entries()) {
    try {
      writeNew(file, text);
    } catch (error) {
      for (const [written] of files.slice(0, index)) rmSync(written);
      throw error;
    }
  }
}
