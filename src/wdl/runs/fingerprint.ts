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

export function fingerprintOf({ bind, inputs, files, images, budgets, urls = {}, ...plan }: RunPlan): string {
  const fingerprint = new URLSearchParams({ bind });
  const add = (name: string, value: unknown) => fingerprint.append(name, sha256(canonicalJson([value])).slice(0, 8));
  add("the bundle", plan.bundle);
  for (const file of files.slice(0, NAMED_FILES)) add(`the file ${file.input}`, file);
  add(`a file after the first ${NAMED_FILES}`, files.slice(NAMED_FILES));
  for (const [name, value] of Object.entries(inputs)) add(`the input ${name}`, value);
  for (const [url, pin] of Object.entries(urls)) add(`the copy of ${quoteUrl(url)}`, pin);
  if (plan.folders) add("the folders", plan.folders);
  add("the images", [images, plan.default_image ?? null]);
  for (const [name, value] of Object.entries(budgets)) add(`the budget ${name}`, value);
  add("the miniwdl installation", plan.runner);
  add("benchlock's version", plan.benchlock_version);
  add("the sandbox profile", plan.profile);
  add("the disclosed outputs", plan.disclose);
  return fingerprint.toString();
}

/** The parts in which a plan differs from the one that had the fingerprint. */
export function changesSince(fingerprint: string, plan: RunPlan): string {
  const [before, now] = [new URLSearchParams(fingerprint), new URLSearchParams(fingerprintOf(plan))];
  const names = [...new Set([...now.keys(), ...before.keys()])];
  const changed = names.filter((name) => before.get(name) !== now.get(name));
  return some(changed, 12);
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
