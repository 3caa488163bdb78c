import * as fs from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import type { Host } from "../core/host.ts";
import { processIdentity } from "../core/process-identity.ts";
import { listFolder, removeTree } from "../core/tree.ts";
import type { Notes } from "../isolation/driver.ts";
import { ENGINES } from "../isolation/drivers/names.ts";
import type { Labels } from "../isolation/engine/labels.ts";
import { type Owner, thisOwner } from "./owner.ts";

const PREFIX = "benchlock-run-";
const RECORD = "run.json";
const LEADER = "leader-";
/** A socket's path holds 107 bytes. */
const LONGEST_PARENT = 60;

const noteSchema = z.object({
  labels: z.record(z.string(), z.string()),
  /** The sandbox's own folder, inside the run's work folder. */
  folder: z.string().optional(),
  engine: z.enum(ENGINES).optional(),
  socket: z.string().optional(),
  slurm: z.object({ job_name: z.string(), conf: z.string().optional() }).optional(),
});
export type CleanupNote = z.output<typeof noteSchema>;

/** What a sandbox has started, written down before it starts it, for whoever cleans up after a kill. */
export class CleanupRecord implements Notes {
  /** Private, and in the temporary folder. */
  readonly folder: string;
  note: CleanupNote;

  private constructor(folder: string, note: CleanupNote) {
    this.folder = folder;
    this.note = note;
  }

  static begin(host: Host, planDigest = ""): CleanupRecord {
    const folder = fs.mkdtempSync(join(parentOf(host), PREFIX));
    const record = new CleanupRecord(folder, {
      labels: labelsFor(host, `${host.token}-${basename(folder).slice(PREFIX.length)}`, planDigest),
    });
    record.add({});
    return record;
  }

  /** Gives `work` a private folder that clean-up finds after a kill. */
  static withFolder<Result>(host: Host, work: (folder: string) => Promise<Result>): Promise<Result> {
    const record = CleanupRecord.begin(host);
    return work(record.folder).finally(() => record.remove());
  }

  /** This user's records. Another user's could name any folder for removal, so they are never read. */
  static all(host: Host): CleanupRecord[] {
    const folders = listFolder(parentOf(host)).filter((name) => name.startsWith(PREFIX));
    return folders.flatMap((name) => {
      const folder = join(parentOf(host), name);
      try {
        const stats = fs.lstatSync(folder);
        if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) return [];
        return [new CleanupRecord(folder, noteSchema.parse(JSON.parse(fs.readFileSync(join(folder, RECORD), "utf8"))))];
      } catch {
        // Its run is just beginning, or has just ended.
        return [];
      }
    });
  }

  get labels(): Labels {
    return this.note.labels;
  }

  add(facts: Partial<CleanupNote>): void {
    this.note = { ...this.note, ...facts };
    // Not flushed: only a killed process matters here, and waiting for a busy disk would delay every run.
    fs.writeFileSync(join(this.folder, "next"), JSON.stringify(this.note));
    fs.renameSync(join(this.folder, "next"), join(this.folder, RECORD));
  }

  addLeader(pid: number): void {
    fs.writeFileSync(join(this.folder, LEADER + encodeURIComponent(processIdentity(pid) ?? "")), "");
  }

  leaders(): string[] {
    const names = listFolder(this.folder).filter((name) => name.startsWith(LEADER));
    return names.map((name) => decodeURIComponent(name.slice(LEADER.length)));
  }

  remove(): void {
    removeTree(this.folder);
  }
}

/** `token` is the invocation's; `run` is one sandbox's, of which an invocation may open several. */
function labelsFor(host: Host, run: string, planDigest: string): Labels {
  const { identity = "", machine = "", pid_namespace = "", uid } = thisOwner();
  return {
    "benchlock.owner": host.owner,
    "benchlock.token": host.token,
    "benchlock.run": run,
    "benchlock.plan": planDigest,
    "benchlock.process": identity,
    "benchlock.machine": machine,
    "benchlock.pid-namespace": pid_namespace,
    "benchlock.uid": String(uid),
  };
}

export function ownerOf(labels: Labels): Owner {
  const { "benchlock.process": identity, "benchlock.machine": machine, "benchlock.uid": uid } = labels;
  return { identity, machine, pid_namespace: labels["benchlock.pid-namespace"], uid: Number(uid) };
}

function parentOf({ env: { TMPDIR } }: Host): string {
  return TMPDIR?.startsWith("/") && Buffer.byteLength(TMPDIR) <= LONGEST_PARENT && fs.existsSync(TMPDIR)
    ? TMPDIR
    : "/tmp";
}
