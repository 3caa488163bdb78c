import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statfsSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { errorCode } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { fail } from "../core/problems.ts";
import { listFolder, removeTree } from "../core/tree.ts";
import { livenessOf, type Owner, thisOwner } from "../execution/owner.ts";
import { problem } from "./codes.ts";

const PREFIX = "benchlock-private-";
const OWNER = "owner";

interface PrivateFolder {
  /** Of the invocation that made it. */
  token: string;
  folder: string;
  /** The folder itself, or the link to it in the temporary folder. */
  handle: string;
}

const temporaryFolder = ({ env }: Host) => realpathSync(env.RUNNER_TEMP || tmpdir());

/** NFS, Lustre, GPFS, BeeGFS, Ceph, Panasas, AFS, SMB in three versions, WEKA, and whatever FUSE serves. */
const SHARED_FILE_SYSTEMS = [
  0x6969, 0x0bd00bd0, 0x47504653, 0x19830326, 0x00c36400, 0xaad7aaea, 0x5346414f, 0x517b, 0xff534d42, 0xfe534d42,
  0x18031977, 0x65735546,
];

/** Clusters often point `TMPDIR` at their shared scratch space. */
export function requireLocalTemporaryFolder(host: Host): void {
  const file = temporaryFolder(host);
  if (!SHARED_FILE_SYSTEMS.includes(statfsSync(file).type >>> 0)) return;
  const hint = "Point TMPDIR at a disk of this machine's own, or at /dev/shm.";
  fail(problem("plaintext_shared", "The truth would be decrypted onto a shared file system.", { file, hint }));
}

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
  const removeOwn = () => remove({ token: host.token, folder, handle });
  mkdirSync(folder, { mode: 0o700 });
  // An uncaught error ends the process without reaching `finally`.
  process.on("exit", removeOwn);
  try {
    writeFileSync(join(folder, OWNER), describeOwner());
    if (parent) symlinkSync(folder, handle);
    return await work(folder);
  } finally {
    process.off("exit", removeOwn);
    removeOwn();
  }
}

/** Removes the plaintext that this token's run, or any killed run of this user on this machine, left. Returns where it was. */
export async function removeAbandonedPlaintext(host: Host): Promise<string[]> {
  const parent = temporaryFolder(host);
  const names = listFolder(parent).filter((name) => name.startsWith(PREFIX));
  const abandoned = names.flatMap((name) => unlessRemoved(() => abandonedAt(host, join(parent, name))) ?? []);
  for (const found of abandoned) {
    const { removeLeftovers } = await import("../execution/leftovers.ts");
    // Its tools are stopped first, so that none writes more. What cannot be stopped stays on record for `cleanup`.
    await Promise.allSettled([removeLeftovers(host, { token: found.token })]);
    unlessRemoved(() => remove(found));
  }
  return abandoned.map(({ folder }) => folder);
}

function abandonedAt(host: Host, handle: string): PrivateFolder | undefined {
  const stats = lstatSync(handle);
  if (stats.uid !== (process.getuid?.() ?? stats.uid)) return undefined;
  const folder = stats.isSymbolicLink() ? readlinkSync(handle) : handle;
  if (basename(folder) !== basename(handle)) return undefined;
  const token = basename(handle).slice(PREFIX.length);
  const abandoned = token === host.token || livenessOf(readOwner(folder)) === "dead";
  return abandoned ? { token, folder, handle } : undefined;
}

export function describeOwner(): string {
  const { pid, identity, machine, pid_namespace } = thisOwner();
  return [identity ?? pid, machine, pid_namespace].join("\n");
}

function readOwner(folder: string): Owner {
  const [name = "", machine, pid_namespace] = readFileSync(join(folder, OWNER), "utf8").split("\n");
  return name.includes("/") ? { identity: name, machine, pid_namespace } : { pid: Number(name), machine };
}

/** The owner's name goes last, so that a removal that is killed halfway is finished by the next. */
function remove({ folder, handle }: PrivateFolder): void {
  for (const name of listFolder(folder)) if (name !== OWNER) removeTree(join(folder, name));
  for (const path of [folder, handle]) removeTree(path);
}

/** Other runs make and remove these folders at any moment. */
function unlessRemoved<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
