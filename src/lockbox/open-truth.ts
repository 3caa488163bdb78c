import { join } from "node:path";
import { evaluateCallsets } from "../comparison/evaluation.ts";
import { checkPins, regionsProof } from "../comparison/preflight.ts";
import { checkpoint, type Run } from "../comparison/run.ts";
import { failIfAny } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { problem } from "./codes.ts";
import type { FrozenCallset } from "./frozen.ts";
import { decryptFiles } from "./sealed-files.ts";
import { CALLSETS, type Unlocked } from "./unlock.ts";
import { variantDigests } from "./variants.ts";

/** Decrypts into `folder`, and from there on does what `execute` does after its callers. */
export async function scoreOpened(
  run: Run,
  files: readonly Unlocked[],
  callsets: readonly FrozenCallset[],
  folder: string,
) {
  const { scope } = run;
  const records = callsets.map(({ record }) => record);
  await decryptFiles(run.host, "Opening", files);
  const inputs = [...new Set([...(scope.sealed ?? []), ...records.flatMap((record) => record.inputs)])];
  await readOpened(run, files, inputs);
  run.scope = { ...scope, inputs: [...new Set([...scope.inputs, ...inputs])], sealed: [] };
  run.journal.regions = regionsProof(run);
  await requireStatedVariants(run, callsets, folder);
  await checkpoint(run, "the opening");
  await evaluateCallsets(run, records, join(folder, CALLSETS));
  await run.checkpoints.check("the last step", "sha256");
}

/** Decrypts the callsets alone, to see that a recorded result is theirs. The truth stays sealed. */
export async function confirmCallsets(
  run: Run,
  files: readonly Unlocked[],
  callsets: readonly FrozenCallset[],
  folder: string,
) {
  await decryptFiles(run.host, "Reading the callsets", files);
  await readOpened(run, files, [...new Set(callsets.flatMap(({ record }) => record.inputs))]);
  await requireStatedVariants(run, callsets, folder);
}

/** Only the decrypted inputs are read now: the others were read before, and are protected. */
async function readOpened(run: Run, files: readonly Unlocked[], inputs: string[]): Promise<void> {
  run.site = { ...run.site, opened: new Map(files.flatMap(({ pin, to }) => (pin ? [[pin, to]] : []))) };
  run.scope = { inputs, comparators: [], jobs: [] };
  await checkPins(run);
}

/** A result is recorded, and found again, under the digests that the parts gave, so they must be true. */
async function requireStatedVariants(run: Run, callsets: readonly FrozenCallset[], folder: string): Promise<void> {
  const records = callsets.map(({ record }) => record);
  const variants = await variantDigests(run, records, join(folder, CALLSETS));
  const misdescribed = callsets.filter(({ record, variants: given }) => variants[record.id] !== given);
  failIfAny(
    misdescribed.map(({ record }) =>
      problem("callset_swapped", `${quote(record.id)} has other variants than its part says.`),
    ),
  );
}
