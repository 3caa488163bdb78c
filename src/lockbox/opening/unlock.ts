import { join } from "node:path";
import { type Locations, requiredPath } from "../../comparison/inputs/locations.ts";
import type { InputFile } from "../../comparison/plan/files.ts";
import { inputFiles, type ResolvedPlan } from "../../comparison/plan/resolve.ts";
import type { Sha256 } from "../../core/digest.ts";
import { fail, gather } from "../../core/problems.ts";
import { own } from "../../core/text.ts";
import type { FrozenCallset } from "../callsets/frozen.ts";
import { problem } from "../codes.ts";
import { inputPath, sealedInput, sealedOutput } from "../layout.ts";
import type { Transfer } from "../sealing/age-files.ts";
import { unlockHeader } from "../sealing/age-keys.ts";
import { frozenMac, termsMac } from "../sealing/terms.ts";

/** Where, in the private folder, what the callers wrote is decrypted to. */
export const CALLSETS = "callsets";

/** A sealed file whose key is in hand, and none of whose content has been decrypted. */
export interface Unlocked extends Transfer {
  expected: Sha256;
  /** Set for one of the plan's inputs or sidecars. */
  file?: InputFile;
}

export interface Keyring {
  identities: readonly string[];
  /** The private folder that the files will be decrypted into. */
  into: string;
}

/** The plan's sealed inputs, if the identity opens them and they were sealed for this very evaluation. */
export async function unlockInputs(
  plan: ResolvedPlan,
  files: readonly InputFile[],
  locations: Locations,
  { identities, into }: Keyring,
) {
  const broken = problem("seal_broken", "The evaluation, its inputs or the `lockbox` block changed after sealing.", {
    ...plan.locate(["lockbox"], "name"),
    hint: "Undo the change, or have the truth's holder review it and run `benchlock seal` again.",
  });
  if (files.length === 0) fail(broken);
  return gather(
    files.map(async (file): Promise<Unlocked> => {
      const sealed = file.sealed ?? fail(broken);
      const from = requiredPath(plan.file, locations, sealed.source);
      const header = await unlockHeader(identities, from);
      if (termsMac(plan.value, header.fileKey) !== sealed.mac) fail(broken);
      return { header, from, to: join(into, inputPath(file)), expected: file.sha256, file };
    }),
  );
}

/** Each callset's files and indexes, if they were sealed by whoever froze their part, and for this plan. */
export function unlockCallsets(plan: ResolvedPlan, callsets: readonly FrozenCallset[], { identities, into }: Keyring) {
  const files = callsets.flatMap((callset) =>
    filesOf(plan, callset.record, into).map((file) => ({ ...file, callset })),
  );
  const distinct = [...new Map(files.map((file) => [file.to, file])).values()];
  return gather(
    distinct.map(async ({ path, callset, ...file }): Promise<Unlocked> => {
      const from = join(callset.part.root, path);
      const header = await unlockHeader(identities, from);
      if (frozenMac(plan.digest, header.fileKey) === own(callset.macs, path)) return { ...file, from, header };
      return fail(problem("callset_swapped", "This file was not sealed by the freeze that lists it.", { file: from }));
    }),
  );
}

function filesOf(plan: ResolvedPlan, { outputs, inputs }: FrozenCallset["record"], into: string) {
  return [
    ...outputs.map(({ path, sha256 }) => ({
      path: sealedOutput(path),
      to: join(into, CALLSETS, path),
      expected: sha256,
    })),
    ...inputFiles(plan, inputs).map((file) => ({
      path: sealedInput(file),
      to: join(into, inputPath(file)),
      expected: file.sha256,
      file,
    })),
  ];
}
