import type { KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Digest } from "../core/digest.ts";
import { parseRecord } from "../core/document.ts";
import { readBounded, writeNew } from "../core/files.ts";
import { hashFiles } from "../core/hash-files.ts";
import type { Host } from "../core/host.ts";
import { MAX_SCORES_BYTES } from "../core/limits.ts";
import { digestSchema } from "../core/schemas.ts";
import { listFolder } from "../core/tree.ts";
import { problem as evidenceProblem } from "../evidence/codes.ts";
import { COMPARISON_MANIFEST, MANIFEST } from "../evidence/names.ts";
import { type Claim, envelopeProblems, isEnvelope, signClaim } from "../evidence/statement.ts";
import { problem } from "./codes.ts";

export const VERDICT = "verdict.json";
const SIGNATURE = "verdict.dsse.json";
const MAX_VERDICT_BYTES = 2 * MAX_SCORES_BYTES;

const gistSchema = z.object({
  verdict: z.enum(["PASS", "FAIL"]),
  manifest_digest: digestSchema,
  plan_digest: digestSchema,
  policy_digest: digestSchema,
});

type Gist = z.output<typeof gistSchema>;

/** Signs every file of a folder of reports, since people read the page and not the JSON. */
export async function signVerdict(host: Host, dir: string, verdict: Gist, key: KeyObject): Promise<void> {
  writeNew(join(dir, SIGNATURE), signClaim(await claimOf(host, dir, verdict), key));
}

/** A tool may name one of its outputs `verdict.json`, so a manifest decides. */
export function holdsVerdict(dir: string): boolean {
  const has = (name: string) => existsSync(join(dir, name));
  return has(VERDICT) && !has(COMPARISON_MANIFEST) && !has(MANIFEST);
}

/** Only a signature ties the reports together, so they must have one. `expected` is the judged run's manifest digest. */
export async function checkVerdict(host: Host, dir: string, expected?: Digest, trusted?: KeyObject) {
  const [file, envelope] = [join(dir, VERDICT), join(dir, SIGNATURE)];
  const gist = parseRecord(String(readBounded(file, MAX_VERDICT_BYTES, { noFollow: true })), file, gistSchema);
  const claim = await claimOf(host, dir, gist);
  const problems = envelopeProblems(envelope, "verdict", [claim], trusted);
  const isIntact = problems.length === 0;
  if (expected && expected !== gist.manifest_digest) {
    const message = `The verdict is on the run ${gist.manifest_digest}, not the expected ${expected}.`;
    problems.push(evidenceProblem("manifest_unexpected", message, { file }));
  }
  if (isIntact && gist.verdict === "FAIL")
    problems.push(problem("verdict_failed", "The verdict is intact, and it is FAIL.", { file }));
  return { ...gist, files: claim.files.length, isSigned: isEnvelope(envelope), isIntact, problems };
}

async function claimOf(host: Host, dir: string, verdict: Gist): Promise<Claim> {
  const names = listFolder(dir).filter((name) => name !== SIGNATURE);
  const requests = names.map((name) => ({ path: join(dir, name), noFollow: true }));
  const hashes = await hashFiles(host, "Hashing reports", requests);
  return {
    files: hashes.map(({ sha256 }, at) => ({ path: names[at] as string, sha256 })),
    predicateType: "urn:benchlock:verdict:v1",
    predicate: gistSchema.parse(verdict, { jitless: true }),
  };
}
