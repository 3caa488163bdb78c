import { basename } from "node:path";
import * as z from "zod";
import { comparatorsOf } from "../comparison/comparators/index.ts";
import { boundInputs } from "../comparison/plan/bindings.ts";
import { evaluatorCommands, type ToolCommand, toolsOf } from "../comparison/plan/commands.ts";
import { samplePlans } from "../comparison/plan/samples.ts";
import { journalSchema } from "../comparison/run/journal.ts";
import { distinctBy } from "../core/groups.ts";
import { formatPath } from "../core/json.ts";
import { digestSchema, sha256Schema } from "../core/schemas.ts";
import { own } from "../core/text.ts";
import { provenanceSchema } from "../evidence/provenance.ts";
import { isolationSchema } from "../isolation/spec.ts";
import type { ScoredRun } from "./scored-run.ts";

const programSchema = z.object({ version: z.string(), pin: z.string().optional().describe("Its image or hash.") });
const ledgerSchema = z.object({ head: digestSchema, openings: z.int(), max_openings: z.int() });
const fileSchema = z.object({ name: z.string(), sha256: sha256Schema });

/** What a reader needs of the plan and the manifest to know what was judged. */
export const runRecordSchema = z.object({
  provenance: provenanceSchema.optional(),
  assembly: z.string().optional(),
  isolation: isolationSchema.nullable(),
  ledger: ledgerSchema.optional().describe("Of a lockbox, as this run left it."),
  evaluator_programs: z.array(programSchema),
  callers: z.array(
    z.object({
      callset: z.string(),
      declared_engine: z.string().optional(),
      programs: z.array(programSchema),
      sandboxed: z.boolean().nullable().describe("Null for a callset that was made elsewhere."),
    }),
  ),
  truths: z.array(
    z.object({ sample: z.string().optional(), truth: z.array(fileSchema), regions: z.array(fileSchema) }),
  ),
});

export type RunRecord = z.output<typeof runRecordSchema>;
export type Program = z.output<typeof programSchema>;

const manifestPartsSchema = z.object({
  ...journalSchema.pick({ tools: true, callsets: true, workflows: true }).shape,
  isolation: isolationSchema.nullable(),
  ledger: ledgerSchema.optional(),
  /** A lockbox's callers ran in other jobs. */
  frozen: z.array(z.object({ id: z.string(), os_sandbox_established: z.boolean() })).optional(),
});

export function runRecordOf({ plan: { value: plan }, evidence: { manifest } }: ScoredRun): RunRecord {
  const parts = manifestPartsSchema.parse(manifest, { jitless: true });
  const { tools, callsets, workflows = [], isolation, frozen, ledger } = parts;
  const programsOf = (commands: readonly ToolCommand[]) =>
    toolsOf(commands).map(({ at, tool }): Program => {
      const read = tools.find((it) => it.at === formatPath(at));
      // A run stops unless its tool prints the version that the plan expects.
      const version = read?.version ?? tool.expected_version ?? "not recorded";
      return { version, pin: read?.image ?? read?.executable_sha256 };
    });
  const workflowOf = (id: string): Program[] => {
    const images = callsets.flatMap((it) => (it.id === id ? (it.tasks ?? []) : [])).flatMap((it) => it.image ?? []);
    const sources = workflows.filter((it) => it.id === id).slice(0, 1);
    return [
      ...sources.map((it) => ({ version: it.bundle?.name ?? `workflow ${it.name}`, pin: it.source_digest })),
      ...[...new Set(images)].map((version) => ({ version })),
    ];
  };
  const filesOf = (ids: readonly string[]) =>
    ids.flatMap((id) => own(plan.inputs, id) ?? []).map(({ path, sha256 }) => ({ name: basename(path), sha256 }));
  const ranInSandbox = (id: string) =>
    (frozen?.filter((it) => it.id === id) ?? [manifest]).every((it) => it.os_sandbox_established);
  return {
    provenance: manifest.provenance,
    assembly: plan.assembly,
    isolation,
    ledger,
    evaluator_programs: programsOf(evaluatorCommands(plan)),
    callers: distinctBy(comparatorsOf(plan), ({ declared }) => declared.id).map((comparator) => {
      const { declared, origin, commands, declaredVersion } = comparator;
      return {
        callset: declared.id,
        declared_engine: callsets.find(({ id }) => id === declared.id)?.declared_engine,
        programs: [
          ...(declaredVersion ? [{ version: declaredVersion }] : []),
          ...programsOf(commands),
          ...workflowOf(declared.id),
        ],
        sandboxed: origin === "execute" ? ranInSandbox(declared.id) : null,
      };
    }),
    truths: samplePlans(plan).map((view) => ({
      sample: view.sample?.id,
      truth: filesOf(boundInputs(view, "truth_vcf")),
      regions: filesOf(boundInputs(view, "confident_bed")),
    })),
  };
}
