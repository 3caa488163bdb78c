import { generateKeyPairSync } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { git } from "./act.ts";
import { reseal } from "./evidence.ts";
import { readText, tempFolder, writeFiles } from "./files.ts";

export const REPOSITORY = "https://github.com/lab/pipeline";
export const commitOfDay = (day) => day.toString(16).padStart(2, "0").repeat(20);

/** Copies evidence into one folder, as runs of successive days in 2030. Their names sort against their dates. */
export function onSuccessiveDays(runs, folder = tempFolder()) {
  for (const [index, { out }] of runs.entries()) {
    const copy = join(folder, `run-${9999 - index}`);
    const at = new Date(Date.UTC(2030, 0, index + 1)).toISOString();
    cpSync(out, copy, { recursive: true });
    const provenance = { started_at: at, finished_at: at, commit: commitOfDay(index + 1), repository: REPOSITORY };
    reseal(copy, () => ({ provenance }));
  }
  return folder;
}

export function keyPair() {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  return {
    secret: privateKey.export({ format: "pem", type: "pkcs8" }),
    public: publicKey.export({ format: "pem", type: "spki" }),
  };
}

/** Gives a repository an `origin` on this disk. `rewrite` changes the history there, as anyone who may push could. */
export async function addOrigin(cwd) {
  const origin = tempFolder();
  await git(origin, "init", "--bare", "--initial-branch=main");
  await git(cwd, "remote", "add", "origin", origin);
  await git(cwd, "push", "origin", "main");
  async function rewrite(change) {
    const clone = tempFolder();
    await git(clone, "clone", "--branch", "benchlock-history", origin, ".");
    writeFiles(clone, { "history.jsonl": change(readText(clone, "history.jsonl")) });
    await git(clone, "commit", "--all", "--message=edit");
    await git(clone, "push");
  }
  return {
    rewrite,
    text: () => git(origin, "show", "benchlock-history:history.jsonl"),
    branches: () => git(origin, "branch", "--format=%(refname:short)"),
  };
}
