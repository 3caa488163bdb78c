import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson, type Digest, sha256 } from "../../core/digest.ts";
import { readBounded, writeAtomic } from "../../core/files.ts";
import { MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import { some } from "../../core/text.ts";
import { listFolder } from "../../core/tree.ts";
import type { PrivateRoot } from "../private-root.ts";
import { quoteUrl } from "../source/urls.ts";
import { BINDINGS, type RunPlan } from "./plan-schema.ts";

/*
 * A digest can only say that something changed. A fingerprint holds a short hash of each part of a plan, so that a
 * refusal can say what. It decides nothing, and is small enough to pass from job to job.
 */

const FINGERPRINTS = ".fingerprints";
/** As long as GitHub lets a job wait for its approval. */
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
/** Files beyond these are named only as a group. */
const NAMED_FILES = 500;

export function fingerprintOf({ schema, bind, inputs, files, images, budgets, ...plan }: RunPlan): string {
  const parts: [string, unknown][] = [
    ["the bundle", plan.bundle],
    ...files.slice(0, NAMED_FILES).map((file): [string, unknown] => [`the file ${file.input}`, file]),
    [`a file after the first ${NAMED_FILES}`, files.slice(NAMED_FILES)],
    ...Object.entries(inputs).map(([name, value]): [string, unknown] => [`the input ${name}`, value]),
    ...Object.entries(plan.urls ?? {}).map(([url, pin]): [string, unknown] => [`the copy of ${quoteUrl(url)}`, pin]),
    ...(plan.folders ? [["the folders", plan.folders] as [string, unknown]] : []),
    ["the images", [images, plan.default_image ?? null]],
    ...Object.entries(budgets).map(([name, value]): [string, unknown] => [`the budget ${name}`, value]),
    ["the miniwdl installation", plan.runner],
    ["benchlock's version", plan.benchlock_version],
    ["the sandbox profile", plan.profile],
    ["the disclosed outputs", plan.disclose],
  ];
  const hashed = parts.map(([name, value]) => [name, sha256(canonicalJson([value])).slice(0, 8)]);
  return new URLSearchParams([["bind", bind], ...hashed] as [string, string][]).toString();
}

/** The parts in which a plan differs from the one that had the fingerprint. */
export function changesSince(fingerprint: string, plan: RunPlan): string {
  const [before, now] = [new URLSearchParams(fingerprint), new URLSearchParams(fingerprintOf(plan))];
  const names = [...new Set([...now.keys(), ...before.keys()])];
  return some(
    names.filter((name) => before.get(name) !== now.get(name)),
    12,
  );
}

export function bindingOf(fingerprint = ""): RunPlan["bind"] | undefined {
  return BINDINGS.find((binding) => binding === new URLSearchParams(fingerprint).get("bind"));
}

/** Keeps a fingerprint where a run on the same runs root finds it unasked. */
export function rememberFingerprint(root: PrivateRoot, digest: Digest, fingerprint: string): void {
  root.recheck();
  const folder = join(root.path, FINGERPRINTS);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const file of listFolder(folder).map((name) => join(folder, name))) {
    const made = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
    if (made && Date.now() - made > KEPT_MS) rmSync(file, { force: true });
  }
  writeAtomic(fileOf(root, digest), fingerprint, { mode: 0o600 });
}

export function recallFingerprint(root: PrivateRoot, digest: Digest): string | undefined {
  const file = fileOf(root, digest);
  return existsSync(file) ? readBounded(file, MAX_DOCUMENT_BYTES, { noFollow: true }).toString() : undefined;
}

function fileOf(root: PrivateRoot, digest: Digest): string {
  return join(root.path, FINGERPRINTS, digest.slice("sha256:".length));
}
