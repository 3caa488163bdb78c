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
  const { scope, site } = run;
  const records = callsets.map(({ record }) => record);
  const root = join(folder, CALLSETS);
  await decryptFiles(run.host, files);

  // Only the opened files are read now: the others were read before the opening, and are protected.
  const inputs = [...new Set([...(scope.sealed ?? []), ...records.flatMap((record) => record.inputs)])];
  run.site = { ...site, opened: new Map(files.flatMap(({ pin, to }) => (pin ? [[pin, to]] : []))) };
  run.scope = { inputs, comparators: [], jobs: [] };
  await checkPins(run);
  run.scope = { ...scope, inputs: [...new Set([...scope.inputs, ...inputs])], sealed: [] };
  run.journal.regions = regionsProof(run);

  // The result is recorded under the digests that the parts gave, so they must be true.
  const variants = await variantDigests(run, records, root);
  const misdescribed = callsets.filter(({ record, variants: given }) => variants[record.id] !== given);
  failIfAny(
    misdescribed.map(({ record }) =>
      problem("callset_swapped", `${quote(record.id)} has other variants than its part says.`),
    ),
  );

  await checkpoint(run, "the opening");
  await evaluateCallsets(run, records, root);
  await run.checkpoints.check("the last step", "sha256");
}
