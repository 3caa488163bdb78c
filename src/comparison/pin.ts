import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { canonicalJson, type Sha256, sha256 } from "../core/digest.ts";
import { formatDocument } from "../core/document.ts";
import type { Host } from "../core/host.ts";
import type { JsonPath } from "../core/json.ts";
import { failIfAny, type Problem } from "../core/problems.ts";
import { removeTree } from "../core/tree.ts";
import { unpinnedSidecars } from "../files/sidecars.ts";
import { contigMismatches, formatOf, inputFile } from "./inputs/pins.ts";
import { pinProblems, readNeeds, requireParsed } from "./inputs/read.ts";
import { hostPath, needsOf, requireSite, type Site, scopeAtHand } from "./inputs/selection.ts";
import { allJobs, toolsOf } from "./plan/commands.ts";
import { type PlanDocument, parsePlan, placed } from "./plan/read.ts";
import { planFindings } from "./plan/rules/index.ts";
import { isSlot } from "./plan/tool-schema.ts";
import { type SandboxChoice, sandboxFor, type Workbench } from "./run/run.ts";
import { hiddenPaths } from "./tools/hidden.ts";
import { discoverRuntime } from "./tools/runtime-discovery.ts";
import { readVersions, versionMismatches } from "./tools/versions.ts";

export interface PinOptions extends Site, SandboxChoice {
  /** Replace pins that no longer hold. Without it, they are problems. */
  update: boolean;
}

interface Pinning extends Workbench {
  /** Sets a field of the plan in memory. A value that is there already is replaced only with `update`. */
  fill<Holder extends object>(holder: Holder, field: keyof Holder, value: unknown, at: JsonPath, isSet: boolean): void;
}

/** Another hash counts as a pin however it is spelt, as in capitals. The same one is only respelt. */
function isOtherHash(written: unknown, actual: Sha256): boolean {
  return (/[0-9a-f]{64}/.exec(String(written).toLowerCase())?.[0] ?? actual) !== actual;
}

/** Fills in the draft's value, and returns the places that changed. Nothing is written. */
export async function pinPlan(host: Host, plan: PlanDocument, options: PinOptions): Promise<JsonPath[]> {
  const changed: JsonPath[] = [];
  const scope = { ...scopeAtHand(plan, options), sealed: [] };
  requireSite(plan, scope, options, { slots: false });
  const bench: Pinning = {
    ...{ host, plan, site: options, scope, files: new Map(), hidden: [] },
    work: realpathSync(mkdtempSync(join(tmpdir(), "benchlock-pin-"))),
    fill(holder, field, value, at, isSet) {
      if ((isSet && !options.update) || canonicalJson([holder[field]]) === canonicalJson([value])) return;
      Object.assign(holder, { [field]: value });
      changed.push([...at, field]);
    },
  };
  try {
    // A slot's tool changes with every build, so it has no version to pin. The sandbox opens before the long read.
    const tools = scope.jobs.flatMap(toolsOf).filter(({ tool }) => !isSlot(tool.image) && !isSlot(tool.executable));
    bench.sandbox = tools.length > 0 ? await sandboxFor(bench, options) : undefined;
    addNeighbours(bench);
    await fillHashes(bench);
    const problems: Problem[] = [];
    if (bench.sandbox) bench.hidden.push(...(await hiddenPaths(bench)));
    await readVersions(
      bench,
      tools,
      (log) => join(bench.work, basename(log)),
      (use, { text }) => {
        bench.fill(use.tool, "expected_version", text, use.at, Boolean(use.tool.expected_version));
        problems.push(...versionMismatches(bench, use, text));
      },
    );
    failIfAny(problems);
    parsePlan(formatDocument(plan.value), plan.file);
    return changed;
  } finally {
    await Promise.resolve(bench.sandbox?.close()).finally(() => removeTree(bench.work));
  }
}

/** The indexes beside each input, and the folders that each host tool needs. */
function addNeighbours({ plan, site, fill }: Pinning): void {
  for (const [id, input] of Object.entries(plan.value.inputs)) {
    const found = unpinnedSidecars(input, hostPath(plan.file, site, { file: input }) as string).map((path) => ({
      path,
    }));
    if (found.length > 0) fill(input, "sidecars", [...(input.sidecars ?? []), ...found], ["inputs", id], false);
  }
  for (const { tool, at } of allJobs(plan.value).flatMap(toolsOf)) {
    const { executable } = tool;
    if (tool.image || tool.runtime_dirs || isSlot(executable)) continue;
    const base = hostPath(plan.file, site, { file: { ...executable, path: "." } }) as string;
    const program = hostPath(plan.file, site, { file: executable }) as string;
    const folders = existsSync(program) ? discoverRuntime(program, realpathSync(dirname(plan.file))) : [];
    const written = folders.map((folder) => {
      const path = relative(base, folder);
      if (isAbsolute(executable.path) || !program.startsWith(dirname(folder))) return folder;
      return executable.root ? { root: executable.root, path: path || "." } : path;
    });
    if (written.length > 0) fill(tool, "runtime_dirs", written, at, false);
  }
}

async function fillHashes(bench: Pinning): Promise<void> {
  const { host, plan, site, scope, fill } = bench;
  const needs = needsOf(plan.value, scope).filter(({ file }) => !isSlot(file));
  const { files, problems } = await readNeeds(host, plan, site, needs, (need) => formatOf(plan.value, need));
  bench.files = files;
  for (const { file, at } of needs) {
    const hashed = files.get(file)?.hashed;
    if (hashed && !isSlot(file)) fill(file, "sha256", hashed.sha256, at, isOtherHash(file.sha256, hashed.sha256));
  }
  for (const [index, comparator] of plan.value.comparators.entries()) {
    const producer = comparator.mode === "precomputed" ? comparator.producer : undefined;
    const hash: Sha256 | undefined = producer?.command && sha256(canonicalJson(producer.command));
    if (producer && hash)
      fill(
        producer,
        "command_sha256",
        hash,
        ["comparators", index, "producer"],
        isOtherHash(producer.command_sha256, hash),
      );
  }
  failIfAny([...problems, ...pinProblems(plan, needs, files)]);
  requireParsed(files);
  const contigs = inputFile(bench, plan.value.bindings.reference_fasta)?.contigs as Map<string, number>;
  fill(
    plan.value,
    "reference_contigs",
    Object.fromEntries(contigs),
    [],
    Object.keys(plan.value.reference_contigs ?? {}).length > 0,
  );
  // Only now can a copy of the truth be told by its hash, and no tool may start before that.
  failIfAny([
    ...contigMismatches(plan, contigs),
    ...placed(
      planFindings(plan.value, () => true, true),
      plan.locate,
    ),
  ]);
}
