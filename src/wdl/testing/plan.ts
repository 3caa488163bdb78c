import { type Digest, digestOf } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { GiB, MiB } from "../../core/limits.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { formatBytes, quote } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import type { SandboxRequest } from "../../isolation/spec.ts";
import type { Runner } from "../bridge/installation.ts";
import type { Miniwdl } from "../bridge/miniwdl.ts";
import { problem } from "../codes.ts";
import { type Description, describeSource } from "../describe.ts";
import { type BoundImages, bindImages } from "../engine/images.ts";
import { neighboursOf } from "../fixtures/files.ts";
import { type Fixture, sourceOf } from "../fixtures/fixture.ts";
import { assertionProblems, fixtureDigest, inputProblems, markedInputs } from "../fixtures/rules.ts";
import type { NamedFixture } from "../fixtures/select.ts";
import type { Budgets, Settings } from "../settings.ts";
import type { WdlSource } from "../source.ts";
import type { PlannedCase, TestPlan } from "./schema.ts";

/** Room for real tools on tiny data. A task's work folder is memory, so `output_bytes` is kept small. */
export const TEST_BUDGETS: Budgets = {
  cpus: 4,
  memory_bytes: 8 * GiB,
  processes: 1024,
  task_seconds: 600,
  wall_seconds: 1800,
  log_bytes: 8 * MiB,
  tasks: 256,
  artifacts: 1024,
  artifact_bytes: 256 * MiB,
  output_bytes: 256 * MiB,
  input_bytes: GiB,
};

export interface TestOptions extends Pick<SandboxRequest, "isolation" | "profile"> {
  settings: Settings;
  /** Record what is observed, in place of testing it. */
  update?: boolean;
}

export interface Case extends NamedFixture {
  source: WdlSource;
  description: Description;
  images: BoundImages;
  /** The pinned indexes that no input names, by the file that they lie beside. */
  neighbours: Record<string, string[]>;
  planned: PlannedCase;
}

export interface PlannedTests {
  plan: TestPlan;
  digest: Digest;
  runner: Runner;
  cases: Case[];
  warnings: Problem[];
}

/** Checks every case as far as can be done without a run. A case's own `source` stands in for its fixture's. */
export async function planTests(
  host: Host,
  miniwdl: Miniwdl,
  selected: readonly (NamedFixture & { source?: WdlSource })[],
  options: TestOptions,
): Promise<PlannedTests> {
  const planning = selected.map(async ({ name, fixture, source }) =>
    planCase(miniwdl, { name, fixture }, source ?? sourceOf(host, options.settings, fixture), options),
  );
  const [cases, runner] = await gather([gather(planning), miniwdl.runner()]);
  const plan: TestPlan = {
    schema: "benchlock.wdl-test-plan.v1",
    benchlock_version: VERSION,
    runner: runner.identity,
    policy: {
      sandboxed: options.isolation !== "none",
      profile: options.profile,
      host_tools: cases.some(({ images }) => images.host),
    },
    cases: cases.map(({ planned }) => planned),
  };
  return { plan, digest: digestOf(plan), runner, cases, warnings: cases.flatMap((it) => warningsOf(it, options)) };
}

async function planCase(
  miniwdl: Miniwdl,
  { name, fixture }: NamedFixture,
  source: WdlSource,
  { settings, isolation, update = false }: TestOptions,
): Promise<Case> {
  const written = fixture.value;
  const description = await describeSource(miniwdl, source, {
    task: written.source.task,
    inputs: markedInputs(fixture),
  });
  // Choosing an isolation that has no images is choosing the host's tools.
  const { images, problems } = bindImages(description.images, settings, {
    host: ["bubblewrap", "none"].includes(isolation),
  });
  const budgets = budgetsOf(written.budgets, settings.budgets);
  failIfAny([
    ...inputProblems(fixture, description),
    ...assertionProblems(fixture, description, update),
    ...problems.map((it) => ({ ...it, ...fixture.locate(["source"]) })),
    ...sizeProblems(fixture, budgets),
  ]);
  const neighbours = unnamedNeighbours(fixture);
  const unnamed = Object.values(neighbours).flat();
  const planned = {
    name,
    id: written.id,
    version: written.version,
    fixture_digest: fixtureDigest(fixture, description),
    source_digest: description.digest,
    bundle: source.bundle ? { name: source.bundle.name, digest: source.bundle.digest } : null,
    target: { kind: description.kind, name: description.name },
    quant_check: source.quantCheck,
    images: images.map,
    default_image: images.default,
    budgets,
    expects_failure: written.assertions.some(({ kind }) => kind === "fails"),
    unnamed_indexes: unnamed.length > 0 ? unnamed : undefined,
  };
  return { name, fixture, source, description, images, neighbours, planned };
}

/** An operator's budget is a ceiling. It does not raise what a test gets, since the same figures serve whole genomes. */
export function budgetsOf(asked: Partial<Budgets> = {}, ceilings: Partial<Budgets> = {}): Budgets {
  const entries = Object.entries({ ...TEST_BUDGETS, ...asked });
  return Object.fromEntries(
    entries.map(([key, value]) => [key, Math.min(value, ceilings[key as keyof Budgets] ?? value)]),
  ) as Budgets;
}

function sizeProblems({ value, locate }: Fixture, { input_bytes }: Budgets): Problem[] {
  const total = value.files.reduce((sum, { size }) => sum + size, 0);
  const message = `The fixture's files come to ${formatBytes(total)}; the budget is ${formatBytes(input_bytes)}.`;
  const details = { ...locate(["files"]), hint: "Use less data, or raise the budget `input_bytes`." };
  return total > input_bytes ? [problem("fixture_too_large", message, details)] : [];
}

function unnamedNeighbours(fixture: Fixture): Case["neighbours"] {
  const named = fixture.references.map(({ path }) => path);
  const unnamed = fixture.value.files.map(({ path }) => path).filter((path) => !named.includes(path));
  return Object.fromEntries(
    named.map((path) => [path, neighboursOf(fixture, path).filter((it) => unnamed.includes(it))]),
  );
}

function warningsOf({ fixture, neighbours }: Case, { update }: TestOptions): Problem[] {
  const warnings = Object.values(neighbours)
    .flat()
    .map((path) =>
      problem("fixture_neighbour", `No input names ${quote(path)}. Tasks see it here, and will not in a real run.`, {
        ...fixture.locate(["files"]),
        hint: "If a task needs it, make it an input. If not, remove it from the fixture.",
      }),
    );
  if (update || fixture.value.assertions.length > 0) return warnings;
  const details = { ...fixture.locate(["assertions"]), hint: "--update records one for each output." };
  return [
    ...warnings,
    problem("fixture_unasserted", "With no assertion, this tests only that the run ends well.", details),
  ];
}
