import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { runCallers } from "../comparison/comparators/callsets.ts";
import { prepare } from "../comparison/execute.ts";
import type { ReadFile } from "../comparison/inputs/read.ts";
import { callerScope, hostPath, inputNeeds, type Site } from "../comparison/inputs/selection.ts";
import { callsetInputs } from "../comparison/plan/commands.ts";
import type { PlanDocument } from "../comparison/plan/read.ts";
import { MODES } from "../comparison/run/claims.ts";
import { LAYOUT } from "../comparison/run/layout.ts";
import { checkpoint, type RunOptions, type RunResult, recordRun } from "../comparison/run/run.ts";
import type { Digest } from "../core/digest.ts";
import { problemsOf } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { failIfAny, type Problem } from "../core/problems.ts";
import { Recorder, type SandboxClaims } from "../evidence/recorder.ts";
import { rehearseCallsets } from "./callsets/rehearsal.ts";
import { problem } from "./codes.ts";
import { sealedInput, sealedOutput } from "./layout.ts";
import { withPrivateFolder } from "./private-folder.ts";
import { asRestricted, withoutExcerpts } from "./release/redaction.ts";
import { recipientProblems } from "./sealing/age-keys.ts";
import { sealInto } from "./sealing/sealed-files.ts";
import { capacityProblems, frozenMac, lockboxOf } from "./sealing/terms.ts";

interface Called extends RunResult {
  claims?: SandboxClaims;
  variants: Record<string, Digest>;
  /** The plaintext to seal, and where it goes in the evidence. */
  files: { from: string; path: string }[];
}

/** The first phase alone. It runs in a private folder, and only ciphertext comes out of that. */
export async function freeze(
  host: Host,
  plan: PlanDocument,
  options: RunOptions & { only?: string },
): Promise<RunResult> {
  const { recipients } = lockboxOf(plan);
  failIfAny([...recipientProblems(recipients), ...capacityProblems(plan), ...plaintextProblems(plan, options)]);
  const recorder = new Recorder(host, options);
  const { folder } = recorder;
  // Callers need room on the disk that was chosen for their outputs, which the temporary folder may not have.
  const { evidence, variants, sealed, problems, warnings, claims } = await recorder.prepare(() =>
    withPrivateFolder(host, folder.work, async (secret) => {
      const called = await call(host, asRestricted(plan), {
        ...options,
        out: join(secret, "run"),
        sign_key: undefined,
      });
      return sealInto(host, folder, recipients, called.files).then(
        (sealed) => ({ ...called, sealed }),
        (error) => ({
          ...called,
          sealed: [],
          problems: called.problems.length > 0 ? called.problems : problemsOf(error),
        }),
      );
    }),
  );
  if (claims) recorder.adoptClaims(claims);
  const finished = await recorder.record(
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
  return { ...finished, warnings };
}

async function call(host: Host, plan: PlanDocument, options: RunOptions & { only?: string }): Promise<Called> {
  const scope = callerScope(plan.value, options.only);
  const precomputed = [...new Set(scope.comparators.flatMap(callsetInputs))].flatMap((id) =>
    inputNeeds(plan.value, id),
  );
  const found: Pick<Called, "variants" | "files" | "claims"> = { variants: {}, files: [] };
  const result = await recordRun(host, plan, { ...options, mode: "freeze", scope }, async (run) => {
    await prepare(run).finally(() => {
      found.claims = run.recorder.claims;
    });
    await checkpoint(run, "the version commands");
    found.variants = await rehearseCallsets(run, await runCallers(run), run.evidence.root);
    await run.checkpoints.check("the last step", "sha256");
    found.files = precomputed.map((need) => ({
      from: (run.files.get(need.file) as ReadFile).real,
      path: sealedInput(need),
    }));
  });
  const { root, manifest } = result.evidence;
  const written = manifest.files.filter(({ path }) => path !== LAYOUT.plan);
  found.files.push(...written.map(({ path }) => ({ from: join(root, path), path: sealedOutput(path) })));
  return { ...result, ...found };
}

function plaintextProblems({ file, value, locate }: PlanDocument, site: Site): Problem[] {
  const sealed = Object.keys(value.inputs)
    .flatMap((id) => inputNeeds(value, id))
    .filter((need) => "sealed" in need.file);
  return sealed.flatMap((need) => {
    const path = hostPath(file, site, need);
    if (!path || !isReadable(path)) return [];
    const details = { ...locate([...need.at, "path"]), hint: `Move ${path} off the machines that run callers.` };
    return [problem("truth_readable", `${need.label} is sealed, but its plaintext is still readable here.`, details)];
  });
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
