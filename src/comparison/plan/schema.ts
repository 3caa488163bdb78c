import * as z from "zod";
import { digestSchema, FILLED_BY_PIN, mistakes, nameSchema, sha256Schema } from "../../core/schemas.ts";
import { POOL } from "../../scoring/bins.ts";
import { stratumNameSchema } from "../../scoring/options.ts";
import { builtinFields, declaredScoresSchema, gateSchema } from "./scoring-schema.ts";
import { commandFields, pinnedFileSchema, slotSchema } from "./tool-schema.ts";
import { workflowSchema } from "./workflow-schema.ts";

export const OWN_SCHEMA = "benchlock.plan.v1";
export const SPECIFICATION_SCHEMA = "mutationsieve.external-validation-plan.v1";
export const PLAN_SCHEMAS = [OWN_SCHEMA, SPECIFICATION_SCHEMA] as const;

/** The only policy that there is, and so the default. */
export const ANALYSIS_POLICY = {
  truth_access: "caller_argv_excludes_truth_and_exact_digest_aliases",
  independence: "external_lockbox_and_operator_independence_required_not_enforced",
  callability_mode: "shared_effective_bed_all_callsets",
  callset_selection: "operator_prespecified_not_interpreted_by_harness",
} as const;

const label = z.string().min(1).max(200);
const names = z.array(nameSchema).min(1);

const sealableSchema = pinnedFileSchema.extend({
  sealed: pinnedFileSchema
    .extend({
      mac: sha256Schema.describe("Ties the file to the evaluation and the recipients that it was sealed for."),
    })
    .optional()
    .describe("The file's ciphertext. `seal` writes this."),
});

const lockboxSchema = z.strictObject({
  recipients: z.array(z.string()).min(1),
  budget: digestSchema.describe("The ledger entry that holds the truth's budget of openings."),
  max_callsets: z.int().positive().describe("How many callsets one opening may score."),
  min_stratum: z.int().positive().describe("A stratum with fewer truth variants is not reported."),
});

const inputSchema = z.strictObject({
  ...sealableSchema.shape,
  sidecars: z.array(sealableSchema).optional().describe("Indexes that tools find beside the file."),
  beds: z
    .record(stratumNameSchema, sealableSchema)
    .optional()
    .describe("The BEDs that a `strata_table` lists, with paths relative to it. `pin` writes this."),
});

const comparatorFields = {
  id: nameSchema,
  declared_engine: label.optional().describe("A label, which proves nothing about the tool. The default is `id`."),
  sample: label.optional().describe("The callset's sample column."),
};

const precomputedSchema = z.strictObject({
  ...comparatorFields,
  mode: z.literal("precomputed"),
  callset_input: z
    .union([nameSchema, names, slotSchema])
    .describe("One input, several that form one callset, or a slot."),
  producer: z
    .strictObject({
      name: label,
      version: label,
      command: z.array(z.string()).optional().describe("The argv that made the callset. `pin` hashes it."),
      command_sha256: sha256Schema.optional(),
    })
    .optional()
    .describe("The operator's word on where the callset came from."),
});

const executedSchema = z.strictObject({
  ...comparatorFields,
  mode: z.literal("execute"),
  analysis_inputs: z
    .array(nameSchema)
    .optional()
    .describe("Exactly the inputs that its argv names, which is the default."),
  ...commandFields,
  callset: names.optional().describe("The output roles that form the callset. The default is `callset`."),
});

const pipelineSchema = z.strictObject({ ...comparatorFields, mode: z.literal("workflow"), workflow: workflowSchema });

const evaluatorSchema = z.strictObject({
  declared_evaluator: label,
  policy: z.strictObject({
    region_policy: z.literal("shared_effective_bed"),
    output_interpretation: z.literal("raw_declared_outputs_only"),
    pass_fail_policy: z.literal("not_computed_by_harness"),
  }),
  ...commandFields,
  output_prefix: commandFields.outputs.valueType.optional().describe("The value of `${evaluation:prefix}`."),
  scores: declaredScoresSchema.optional(),
});

const builtinSchema = z.strictObject({
  ...evaluatorSchema.pick({ declared_evaluator: true, policy: true }).partial().shape,
  ...builtinFields,
});

const bindingsSchema = z.strictObject({
  reference_fasta: nameSchema,
  truth_vcf: z.union([nameSchema, names]),
  confident_bed: nameSchema,
  callable_bed: nameSchema.optional().describe("The default is the confident BED."),
  effective_bed: nameSchema
    .optional()
    .describe("The intersection of the other BEDs. Without it, each run works that out."),
  assay_target_bed: nameSchema.nullable().optional(),
});

const sampleSchema = z.strictObject({
  id: nameSchema.refine((id) => id !== POOL, `must not be "${POOL}", which is the pool of all samples`),
  group: nameSchema.optional().describe("Samples of one group are replicates, and their calls are compared."),
  bindings: bindingsSchema.omit({ reference_fasta: true }).partial().optional().describe("Laid over the plan's."),
  inputs: z
    .record(nameSchema, nameSchema)
    .optional()
    .describe("The input that each name in `${input:NAME}` or `callset_input` means for this sample."),
  column: label.optional().describe("Its sample column in every callset, in place of the comparators' `sample`."),
  must_detect: nameSchema.optional().describe("Its own must-detect list, in place of the gate's."),
});

/** It has no defaults and no transforms: a plan's value is the plan as written, which is what its digest covers. */
export const planSchema = z.strictObject({
  $schema: z.string().optional(),
  schema: z.enum(PLAN_SCHEMAS),
  run_id: nameSchema,
  assembly: label.optional().describe("A label. The default is the name of the reference's file."),
  data: z.literal("public").optional().describe("Without it, variants and tool output count as patient data."),
  reference_contigs: z
    .record(z.string(), z.int().nonnegative())
    .refine((contigs) => Object.keys(contigs).length > 0, "must not be empty")
    .register(mistakes, FILLED_BY_PIN),
  analysis_policy: z
    .strictObject({
      truth_access: z.literal(ANALYSIS_POLICY.truth_access),
      independence: z.literal(ANALYSIS_POLICY.independence),
      callability_mode: z.literal(ANALYSIS_POLICY.callability_mode),
      callset_selection: z.literal(ANALYSIS_POLICY.callset_selection),
    })
    .optional(),
  inputs: z.record(nameSchema, inputSchema),
  bindings: bindingsSchema
    .partial({ truth_vcf: true, confident_bed: true })
    .describe("Each sample needs a truth and confident regions, from here or from its own `bindings`."),
  samples: z.array(sampleSchema).min(1).optional().describe("A study. Each comparator runs once for each sample."),
  comparators: z.array(z.discriminatedUnion("mode", [precomputedSchema, executedSchema, pipelineSchema])).min(1),
  evaluation: z.union([evaluatorSchema, builtinSchema]),
  gate: gateSchema.optional(),
  lockbox: lockboxSchema.optional().describe("`seal` writes this. It changes only by sealing again."),
});

export type Plan = z.output<typeof planSchema>;
export type Bindings = z.output<typeof bindingsSchema>;
export type DeclaredSample = z.output<typeof sampleSchema>;
export type Input = z.output<typeof inputSchema>;
export type Sealable = z.output<typeof sealableSchema>;
export type DeclaredComparator = Plan["comparators"][number];
export type Precomputed = z.output<typeof precomputedSchema>;
export type Caller = z.output<typeof executedSchema>;
export type Pipeline = z.output<typeof pipelineSchema>;
export type Builtin = z.output<typeof builtinSchema>;
export type Evaluator = z.output<typeof evaluatorSchema>;
