import { existsSync, readFileSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { walkTree } from "../../src/core/tree.ts";
import { parseLedger } from "../../src/lockbox/ledger/entries.ts";
import { call } from "./commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "./files.ts";
import { testHost } from "./host.ts";
import { project } from "./plans.ts";

export async function newKey() {
  const identity = await generateIdentity();
  return { identity, recipient: await identityToRecipient(identity) };
}

export async function mustCall(name, input, host) {
  const result = await call(name, input, host);
  if (!result.ok) throw new Error(`${name} failed:\n${JSON.stringify(result.problems, null, 2)}`);
  return result.json;
}

/** A `project` that has been sealed, with its plaintext moved to `vault`. Every run uses `temp` for its private folder. */
export async function lockbox({ edit, files, sealWith, isolation = "none" } = {}) {
  const { cwd, plan } = project(edit, files);
  const { identity, recipient } = await newKey();
  const [vault, temp] = [tempFolder({ key: identity }), tempFolder()];
  const ledger = join(cwd, "ledger.jsonl");
  const host = (overrides) => testHost({ env: { ...process.env, RUNNER_TEMP: temp }, ...overrides });
  let count = 0;
  const newFolder = (name) => join(cwd, `${name}-${++count}`);
  const box = {
    ...{ cwd, plan, vault, temp, ledger, identity, recipient, host },
    async seal(input) {
      const sealed = await mustCall("seal", {
        plan,
        recipient: [recipient],
        ledger,
        max_openings: 3,
        ...sealWith,
        ...input,
      });
      for (const path of sealed.move_away) renameSync(path, join(vault, basename(path)));
      box.restore = () => sealed.move_away.map((path) => renameSync(join(vault, basename(path)), path));
      return sealed;
    },
    freeze: async (input) =>
      (await mustCall("freeze", { plan, out: newFolder("frozen"), isolation, ...input }, host())).out,
    async evaluate(frozen, input, overrides) {
      const given = { plan, frozen, identity: join(vault, "key"), ledger, out: newFolder("out"), isolation, ...input };
      return { ...(await call("evaluate", given, host(overrides))), out: given.out };
    },
    /** The CLI's arguments for `evaluate`, and the options to start it with. */
    evaluating(frozen, ...more) {
      const key = join(vault, "key");
      const flags = ["--frozen", frozen, "--identity", key, "--ledger", "ledger.jsonl", "--isolation", isolation];
      return [["evaluate", plan, ...flags, "--out", newFolder("out"), ...more], { cwd, env: { RUNNER_TEMP: temp } }];
    },
    change(edit) {
      const value = readJson(plan);
      edit(value);
      writeFiles(cwd, { "plan.json": value });
    },
    openings: () => parseLedger(readText(ledger)).filter(({ kind }) => kind === "opening").length,
  };
  await box.seal();
  return box;
}

/** The files under these folders whose name or content holds `marker`. A run may still be moving them about. */
export function filesHolding(marker, ...folders) {
  try {
    return folders
      .flatMap((folder) => [...walkTree(folder)].map(({ path, kind }) => ({ file: join(folder, path), kind })))
      .filter(({ file, kind }) => file.includes(marker) || (kind === "file" && readFileSync(file).includes(marker)))
      .map(({ file }) => file);
  } catch (error) {
    if (error.code === "ENOENT" && folders.every(existsSync)) return filesHolding(marker, ...folders);
    throw error;
  }
}
