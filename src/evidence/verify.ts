import type { KeyObject } from "node:crypto";
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, type Digest, sha256 } from "../core/digest.ts";
import { readBounded } from "../core/files.ts";
import { type HashingHost, hashFiles } from "../core/hash-files.ts";
import type { Host } from "../core/host.ts";
import { refuseDeepRecord } from "../core/json-depth.ts";
import { MAX_RECORD_BYTES, MAX_SCORES_BYTES } from "../core/limits.ts";
import { fail, failIfAny, type Problem } from "../core/problems.ts";
import { quote } from "../core/text.ts";
import { takeInventory } from "../files/inventory.ts";
import { problem } from "./codes.ts";
import {
  checksumsOf,
  formatWithheld,
  type Manifest,
  manifestEntry,
  manifestName,
  manifestSchema,
  type Written,
} from "./manifest.ts";
import { CHECKSUMS, COMPARISON_MANIFEST, MANIFEST, SIGNATURE, WITHHELD } from "./names.ts";
import { signatureProblems } from "./signature.ts";

export interface Evidence extends Written {
  root: string;
  /** False for a copy from which the restricted files were withheld. */
  whole: boolean;
}

export interface Expectation {
  digest?: Digest;
  whole?: boolean;
  key?: KeyObject;
}

/** Evidence that is intact and records a run that succeeded. */
export async function verifyEvidence(host: Host, root: string, expect: Expectation = {}): Promise<Evidence> {
  const evidence = readEvidence(root);
  failIfAny(await evidenceProblems(host, evidence, expect));
  return evidence;
}

export async function evidenceProblems(host: HashingHost, evidence: Evidence, expect: Expectation): Promise<Problem[]> {
  return [
    // It is the evidence that the caller means, and not another folder that is consistent in itself.
    ...expectationProblems(evidence, expect),
    // The holder of the trusted key vouches for the manifest.
    ...signatureProblems(evidence, expect.key),
    // The folder holds exactly the listed bytes.
    ...(await integrityProblems(host, evidence)),
    // The run that it records did not fail.
    ...outcomeProblems(evidence),
  ];
}

/** Reads a manifest. Nothing else in the folder has been checked yet. */
export function readEvidence(root: string): Evidence {
  const names = readdirSync(root).filter((name) => lstatSync(join(root, name), { throwIfNoEntry: false })?.isFile());
  const name = [COMPARISON_MANIFEST, MANIFEST].find((candidate) => names.includes(candidate));
  if (!name) {
    const hint =
      "Name the folder that was given as --out or, for `compare`, `evidence` inside it. A run that was killed writes no manifest.";
    fail(problem("manifest_missing", "The folder holds no manifest.", { file: root, hint }));
  }
  const bytes = readBounded(join(root, name), MAX_RECORD_BYTES, { noFollow: true });
  const text = new TextDecoder().decode(bytes);
  refuseDeepRecord(text, { file: join(root, name) });
  const parsed = parseManifest(text);
  if (!parsed || manifestName(parsed.manifest.kind) !== name) {
    const details = { file: join(root, name), hint: "It was edited, or a newer benchlock wrote it." };
    fail(problem("manifest_invalid", "The manifest is not in the form that benchlock writes.", details));
  }
  const { manifest, canonical } = parsed;
  if (!bytes.equals(Buffer.from(canonical))) {
    const message = "The manifest was edited or saved again. Even spacing, line ends and a byte-order mark count.";
    const hint = "Use the file that the run wrote. Keep editors and formatters away from evidence.";
    fail(problem("manifest_invalid", message, { file: join(root, name), hint }));
  }
  const withheld = existsSync(join(root, WITHHELD)) && manifest.files.some((file) => file.disclosure === "restricted");
  return { root, manifest, digest: `sha256:${sha256(bytes)}`, whole: !withheld };
}

/** The bytes of a listed file, checked again as they are read. Undefined when it is not listed or was withheld. */
export function readEvidenceFile(evidence: Evidence, path: string, maxBytes = MAX_SCORES_BYTES): Buffer | undefined {
  const listed = expectedPayload(evidence).find((file) => file.path === path);
  if (!listed) return undefined;
  const bytes = readBounded(join(evidence.root, path), maxBytes, { noFollow: true });
  return sha256(bytes) === listed.sha256 ? bytes : fail(changed(evidence.root, path));
}

function parseManifest(text: string): { manifest: Manifest; canonical: string } | undefined {
  try {
    const manifest = manifestSchema.parse(JSON.parse(text), { jitless: true });
    return { manifest, canonical: canonicalJson(manifest) };
  } catch {
    return undefined;
  }
}

function expectationProblems({ root, digest, whole }: Evidence, expect: Expectation): Problem[] {
  const problems: Problem[] = [];
  if (expect.digest && expect.digest !== digest) {
    const message = `The manifest's digest is ${digest}, not the expected ${expect.digest}.`;
    problems.push(problem("manifest_unexpected", message, { file: root, hint: "This is not that run's evidence." }));
  }
  if (expect.whole && !whole) {
    const hint = 'Use the folder that the run wrote, or declare `"data": "public"` in the plan.';
    problems.push(problem("evidence_partial", "Restricted files were withheld from this copy.", { file: root, hint }));
  }
  return problems;
}

function expectedPayload({ manifest, whole }: Evidence): Manifest["files"] {
  return manifest.files.filter(({ disclosure }) => whole || disclosure === "open");
}

export async function integrityProblems(host: HashingHost, evidence: Evidence): Promise<Problem[]> {
  const { root, manifest, whole } = evidence;
  const expected = new Map<string, string>([
    ...[...expectedPayload(evidence), manifestEntry(evidence)].map(({ path, sha256 }) => [path, sha256] as const),
    [CHECKSUMS, sha256(checksumsOf(evidence))],
    ...(whole ? [] : [[WITHHELD, sha256(formatWithheld(manifest))] as const]),
  ]);
  const { present, missing, unexpected } = takeInventory(root, [...expected.keys()]);
  const files = present.filter(({ kind }) => kind === "file");
  const hashes = await hashFiles(
    host,
    "Verifying",
    files.map(({ path }) => ({ path: join(root, path), noFollow: true })),
  );
  const intact = new Set(files.filter(({ path }, index) => hashes[index]?.sha256 === expected.get(path)));
  return [
    ...present.filter((entry) => !intact.has(entry)).map(({ path }) => changed(root, path)),
    ...missing.map((path) => problem("evidence_missing", `${quote(path)} is missing.`, { file: join(root, path) })),
    ...unexpected
      .filter(({ path, kind }) => path !== SIGNATURE || kind !== "file")
      .map(({ path }) =>
        problem("evidence_unexpected", `${quote(path)} is not in the manifest.`, { file: join(root, path) }),
      ),
  ];
}

function changed(root: string, path: string): Problem {
  return problem("evidence_changed", `${quote(path)} has changed since the run.`, { file: join(root, path) });
}

function outcomeProblems({ root, manifest }: Evidence): Problem[] {
  if (manifest.succeeded) return [];
  const causes = manifest.problems.map(({ code, message }) => `\n${code}: ${message}`).join("");
  return [
    problem("run_failed", `The evidence records a run that failed (${manifest.status}).${causes}`, { file: root }),
  ];
}
