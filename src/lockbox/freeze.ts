import { join } from "node:path";
import { produceCallsets } from "../comparison/comparators/callsets.ts";
import { hostPath, type Locations } from "../comparison/inputs/locations.ts";
import { pinAndProtect } from "../comparison/inputs/pins.ts";
import { ciphertextsOf, selectComparators } from "../comparison/inputs/selection.ts";
import type { PlanDocument } from "../comparison/plan/read.ts";
import { inputFiles, type ResolvedPlan, resolvePlan } from "../comparison/plan/resolve.ts";
import { MODES } from "../comparison/run/claims.ts";
import { LAYOUT } from "../comparison/run/layout.ts";
import {
  checkpoint,
  type RunOptions,
  type RunResult,
  recordComparison,
  type Workspace,
} from "../comparison/run/run.ts";
import { checkTools } from "../comparison/tools/check.ts";
import type { Digest } from "../core/digest.ts";
import { problemsOf } from "../core/errors.ts";
import { mayAccess } from "../core/files.ts";
import type { Host } from "../core/host.ts";
import { failIfAny, type Problem } from "../core/problems.ts";
import { Recorder, type SandboxClaims } from "../evidence/recorder.ts";
import { rehearseCallsets } from "./callsets/rehearsal.ts";
import { problem } from "./codes.ts";
import { sealedInput, sealedOutput } from "./layout.ts";
import { withPrivateFolder } from "./private-folder.ts";
import { asRestricted, withoutExcerpts } from "./release/redaction.ts";
import { plaintextSize, recipientProblems } from "./sealing/age-keys.ts";
import { sealInto } from "./sealing/sealed-files.ts";
import { capacityProblems, frozenMac, lockboxOf } from "./sealing/terms.ts";

interface Called extends RunResult {
  claims: SandboxClaims;
  variants: Record<string, Digest>;
  /** The plaintext to seal, and where it goes in the evidence. */
  files: { from: string; path: string }[];
}

type FreezeOptions = RunOptions & { only?: string };

/** The first phase alone. It runs in a private folder, and only ciphertext comes out of that. */
export async function freeze(host: Host, document: PlanDocument, options: FreezeOptions): Promise<RunResult> {
  const plan = resolvePlan(document);
  const { recipients } = lockboxOf(plan);
  failIfAny([...recipientProblems(recipients), ...capacityProblems(plan), ...plaintextProblems(plan, options)]);
  const recorder = new Recorder(host, options);
  const { folder } = recorder;
  const callAndSeal = async (secret: string) => {
    const called = await call(host, asRestricted(plan), { ...options, out: join(secret, "run"), sign_key: undefined });
    const sealed = await sealInto(host, folder, recipients, called.files).catch((error) => {
      if (called.problems.length === 0) called.problems.push(...problemsOf(error));
      return [];
    });
    return { ...called, sealed };
  };
  // Callers need room on the disk that was chosen for their outputs, which the temporary folder may not have.
  const { evidence, claims, variants, sealed, problems, warnings } = await recorder.prepare(() =>
    withPrivateFolder(host, folder.work, callAndSeal),
  );
  recorder.adoptClaims(claims);
  const recorded = await recorder.record(
    async () => {
      folder.write(LAYOUT.plan, plan.text, "open");
      return withoutExcerpts(problems);
    },
    ({ length }) => ({
      ...evidence.manifest,
      status: MODES.freeze[length === 0 ? "passed" : "failed"],
      variants,
      macs: Object.fromEntries(sealed.map(({ path, header }) => [path, frozenMac(plan.digest, header.fileKey)])),
    }),
  );
  return { ...recorded, warnings };
}

/** What `execute` does up to its evaluation. */
async function call(host: Host, plan: ResolvedPlan, options: FreezeOptions): Promise<Called> {
  const selection = selectComparators(plan, options.only);
  const precomputed = inputFiles(
    plan,
    selection.comparators.flatMap(({ callsetInputs }) => callsetInputs),
  );
  let variants: Called["variants"] = {};
  let inputs: Called["files"] = [];
  const result = await recordComparison(host, plan, { ...options, mode: "freeze", selection }, async (run) => {
    const pinned = await pinAndProtect(run, selection.files);
    const tools = await checkTools(run, pinned, selection.commands, { system: true, sizes: sealedSizes(run) });
    await checkpoint(run, "the version commands");
    const callsets = await produceCallsets(run, tools, selection.comparators);
    variants = await rehearseCallsets(run, pinned, callsets);
    await run.checkpoints.check("the last step", "sha256");
    inputs = precomputed.map((file) => ({ from: pinned.file(file.id).real, path: sealedInput(file) }));
  });
  const { root, manifest } = result.evidence;
  const written = manifest.files.filter(({ path }) => path !== LAYOUT.plan);
  const outputs = written.map(({ path }) => ({ from: join(root, path), path: sealedOutput(path) }));
  return { ...result, variants, files: [...inputs, ...outputs] };
}

/** A copy of the truth is looked for by its size, which here only the ciphertexts can tell. */
function sealedSizes({ plan, locations }: Workspace): number[] {
  return ciphertextsOf(inputFiles(plan))
    .flatMap(({ source }) => hostPath(plan.file, locations, source) ?? [])
    .filter((path) => mayAccess(path))
    .map(plaintextSize);
}

function plaintextProblems(plan: ResolvedPlan, locations: Locations): Problem[] {
  return inputFiles(plan).flatMap(({ sealed, source, label, at }) => {
    const path = sealed && hostPath(plan.file, locations, source);
    if (!path || !mayAccess(path)) return [];
    const details = { ...plan.locate([...at, "path"]), hint: `Move ${path} off the machines that run callers.` };
    return [problem("truth_readable", `${label} is sealed, but its plaintext is still readable here.`, details)];
  });
}
