import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Host } from "../core/host.ts";
import { livingPid, processIdentity } from "../core/process-identity.ts";
import { listFolder, removeTree } from "../core/tree.ts";

const PREFIX = "benchlock-private-";
const OWNER = "owner";

const temporaryFolder = ({ env }: Host) => realpathSync(env.RUNNER_TEMP || tmpdir());

/**
 * Gives `work` a folder for plaintext that only this user can enter, and removes it on every way out. It lies in the
 * temporary folder or, with a link from there, in `parent`. Either way it can be found after a kill.
 */
export async function withPrivateFolder<Result>(
  host: Host,
  parent: string | undefined,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const handle = join(temporaryFolder(host), PREFIX + host.token);
  const folder = parent ? join(parent, basename(handle)) : handle;
  mkdirSync(folder, { mode: 0o700 });
  try {
    writeFileSync(join(folder, OWNER), processIdentity(process.pid) ?? "");
    if (parent) symlinkSync(folder, handle);
    return await work(folder);
  } finally {
    for (const path of [folder, handle]) removeTree(path);
  }
}

/** Removes the plaintext that this token's run, or any killed run of this user, left. Returns where it was. */
export function removeAbandonedPlaintext(host: Host): string[] {
  const parent = temporaryFolder(host);
  const names = listFolder(parent).filter((name) => name.startsWith(PREFIX));
  return names.flatMap((name) => {
    const handle = join(parent, name);
    const stats = lstatSync(handle, { throwIfNoEntry: false });
    if (!stats || stats.uid !== (process.getuid?.() ?? stats.uid)) return [];
    const folder = stats.isSymbolicLink() ? readlinkSync(handle) : handle;
    if (basename(folder) !== name || !(name === PREFIX + host.token || ownerIsGone(folder))) return [];
    for (const path of [folder, handle]) removeTree(path);
    return [folder];
  });
}

function ownerIsGone(folder: string): boolean {
  const file = join(folder, OWNER);
  const owner = existsSync(file) ? readFileSync(file, "utf8") : "";
  return owner !== "" && livingPid(owner) === undefined;
}
