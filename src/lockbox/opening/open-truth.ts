import { join } from "node:path";
import { evaluateCallsets } from "../../comparison/evaluation/evaluate.ts";
import { checkPins, regionsProof } from "../../comparison/inputs/pins.ts";
import { checkpoint, type Run } from "../../comparison/run/run.ts";
import type { Digest } from "../../core/digest.ts";
import { failIfAny } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import type { FrozenCallset } from "../callsets/frozen.ts";
import { rehearseCallsets } from "../callsets/rehearsal.ts";
import { problem } from "../codes.ts";
import { decryptFiles } from "../sealing/sealed-files.ts";
import { CALLSETS, type Unlocked } from "./unlock.ts";

/**
 * Decrypts the callsets into `folder`, and sees that they can be scored and are as their parts say. Returns them with
 * the digests found here, under which a result is recorded. The truth stays sealed.
 */
export async function confirmCallsets(
  run: Run,
  files: readonly Unlocked[],
  callsets: readonly FrozenCallset[],
  folder: string,
): Promise<FrozenCallset[]> {
  const records = callsets.map(({ record }) => record);
  await decryptFiles(run.host, "Reading the callsets", files);
  await readOpened(run, files, [...new Set(records.flatMap(({ inputs }) => inputs))]);
  const found = await rehearseCallsets(run, records, join(folder, CALLSETS));
  // Another version of benchlock may digest the same variants differently.
  const misdescribed = callsets.filter(
    ({ part, record, variants }) => part.manifest.benchlock_version === VERSION && variants !== found[record.id],
  );
  failIfAny(
    misdescribed.map(({ part, record }) =>
      problem("callset_swapped", `${quote(record.id)} has other variants than its part says.`, { file: part.root }),
    ),
  );
  return callsets.map((callset) => ({ ...callset, variants: found[callset.record.id] as Digest }));
}

/** Decrypts the truth's side beside the confirmed callsets, and from there on does what `execute` does after its callers. */
export async function scoreOpened(
  run: Run,
  files: readonly Unlocked[],
  callsets: readonly FrozenCallset[],
  folder: string,
): Promise<void> {
  await decryptFiles(run.host, "Opening", files);
  await readOpened(run, files, run.scope.sealed ?? []);
  run.scope = { ...run.scope, sealed: [] };
  run.journal.regions = regionsProof(run);
  await checkpoint(run, "the opening");
  const records = callsets.map(({ record }) => record);
  await evaluateCallsets(run, records, join(folder, CALLSETS));
  await run.checkpoints.check("the last step", "sha256");
}

/** Adds decrypted inputs to the run. Only they are read now: the others were read before, and are protected. */
async function readOpened(run: Run, files: readonly Unlocked[], inputs: string[]): Promise<void> {
  const { scope, site } = run;
  const opened = files.flatMap(({ pin, to }) => (pin ? [[pin, to] as const] : []));
  run.site = { ...site, opened: new Map([...(site.opened ?? []), ...opened]) };
  run.scope = { inputs, comparators: [], jobs: [] };
  await checkPins(run);
  run.scope = { ...scope, inputs: [...new Set([...scope.inputs, ...inputs])] };
}
