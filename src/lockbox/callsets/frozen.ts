import { ok } from "node:assert";
import type { KeyObject } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { ResolvedPlan } from "../../comparison/plan/resolve.ts";
import { type CallsetRecord, callsetRecordSchema } from "../../comparison/run/journal.ts";
import { keyOf } from "../../comparison/run/layout.ts";
import { problem as coreProblem } from "../../core/codes.ts";
import type { Digest } from "../../core/digest.ts";
import type { Host } from "../../core/host.ts";
import { canonicalPath, isWithin } from "../../core/paths.ts";
import { fail, failIfAny, gather, type Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { own, quote } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { type Evidence, verifyEvidence } from "../../evidence/verify.ts";
import { problem } from "../codes.ts";

const partSchema = z.object({
  kind: z.literal("freeze"),
  callsets: z.array(callsetRecordSchema),
  variants: z.record(z.string(), digestSchema),
  macs: z.record(z.string(), z.string()),
});

/** One comparator's callset, and the verified part that holds it. */
export interface FrozenCallset {
  part: Evidence;
  record: CallsetRecord;
  variants: Digest;
  /** For each sealed file of the part, by its path. */
  macs: Readonly<Record<string, string>>;
}

export interface FrozenRequest {
  frozen: readonly string[];
  expect?: readonly Digest[];
  key?: KeyObject;
  /** Where the evaluation will write. */
  out: string;
}

/** Verifies every part, and returns exactly one callset for each of the plan's comparators, in the plan's order. */
export async function readFrozen(host: Host, plan: ResolvedPlan, { frozen, expect, key, out }: FrozenRequest) {
  // The parts would never verify again, and their callers may have run for hours.
  if (frozen.some((folder) => isWithin(canonicalPath(folder), canonicalPath(out)))) {
    const details = { file: out, hint: "Name a folder beside them." };
    fail(coreProblem("usage", "The evaluation's evidence goes outside the frozen parts.", details));
  }
  const parts = await gather(
    frozen.flatMap(partFolders).map((root) => verifyEvidence(host, root, { whole: true, key })),
  );
  const callsets = (await gather(parts.map(async (part) => callsetsIn(part, plan)))).flat();
  failIfAny([...(expect ? expectationProblems(parts, expect) : []), ...coverageProblems(plan, callsets)]);
  return plan.comparators.flatMap(({ key }) => callsets.filter(({ record }) => keyOf(record) === key));
}

/** A folder of nothing but folders stands for those, which is how several artifacts are downloaded. */
function partFolders(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const nested = entries.length > 0 && entries.every((entry) => entry.isDirectory());
  return nested ? entries.map(({ name }) => join(folder, name)) : [folder];
}

function callsetsIn(part: Evidence, plan: ResolvedPlan): FrozenCallset[] {
  const { root: file, manifest } = part;
  const { data } = partSchema.safeParse(manifest, { jitless: true });
  if (!data)
    fail(problem("frozen_kind", `This is ${manifest.kind} evidence, and not what \`freeze\` writes.`, { file }));
  if (manifest.plan_digest !== plan.digest) {
    const message = `This part was frozen from the plan ${manifest.plan_digest}, and this plan is ${plan.digest}.`;
    fail(problem("frozen_other_plan", message, { file, hint: "Freeze again after any change to the plan." }));
  }
  return data.callsets.map((record) => {
    const variants = own(data.variants, keyOf(record));
    if (variants && fitsPlan(record, plan)) return { part, record, variants, macs: data.macs };
    const message = `The callset of ${quote(keyOf(record))} is not the one that the plan describes.`;
    return fail(problem("callset_swapped", message, { file }));
  });
}

/** A part says what its callset is made of, and must not be able to name one of the plan's other inputs. */
function fitsPlan(record: CallsetRecord, plan: ResolvedPlan): boolean {
  const { sample, inputs, files, outputs } = record;
  const comparator = plan.comparators.find(({ key }) => key === keyOf(record));
  return (
    comparator !== undefined &&
    comparator.declared.sample === sample &&
    String(comparator.callsetInputs) === String(inputs) &&
    files.every((file) => outputs.some(({ path }) => path === file))
  );
}

function expectationProblems(parts: readonly Evidence[], expect: readonly Digest[]): Problem[] {
  const hint = "Give the digest of every part, or of none.";
  return [
    ...parts
      .filter(({ digest }) => !expect.includes(digest))
      .map(({ root, digest }) =>
        problem("frozen_unexpected", `This part's digest, ${digest}, is not an expected one.`, { file: root, hint }),
      ),
    ...expect
      .filter((digest) => !parts.some((part) => part.digest === digest))
      .map((digest) => problem("frozen_unexpected", `No part has the expected digest ${digest}.`)),
  ];
}

function coverageProblems({ comparators, locate }: ResolvedPlan, callsets: readonly FrozenCallset[]): Problem[] {
  return comparators.flatMap(({ key, at }) => {
    const [first, second] = callsets.filter(({ record }) => keyOf(record) === key);
    const details = { ...locate([...at, "id"]), hint: `Run \`benchlock freeze --only ${key}\`.` };
    if (!first) return [problem("callset_missing", `No frozen part holds ${quote(key)}.`, details)];
    const again = { file: second?.part.root, hint: "Give each comparator once." };
    return second ? [problem("callset_repeated", `Two frozen parts hold ${quote(key)}.`, again)] : [];
  });
}

/** Holds callsets to what their parts say. Returns them with the digests found here, under which a result is recorded. */
export function confirmVariants(callsets: readonly FrozenCallset[], found: Record<string, Digest>): FrozenCallset[] {
  // Another version of benchlock may digest the same variants differently.
  const misdescribed = callsets.filter(
    ({ part, record, variants }) => part.manifest.benchlock_version === VERSION && variants !== found[keyOf(record)],
  );
  failIfAny(
    misdescribed.map(({ part, record }) =>
      problem("callset_swapped", `${quote(keyOf(record))} has other variants than its part says.`, { file: part.root }),
    ),
  );
  return callsets.map((callset) => {
    const variants = own(found, keyOf(callset.record));
    ok(variants, `${keyOf(callset.record)} was not read.`);
    return { ...callset, variants };
  });
}
