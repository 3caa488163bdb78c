import * as fs from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import type { Host } from "../core/host.ts";
import { listFolder, removeTree } from "../core/tree.ts";
import { type Labels, labelsFor } from "../isolation/engine/labels.ts";

const PREFIX = "benchlock-run-";
const RECORD = "run.json";
const LEADER = "leader-";
/** A socket's path holds 107 bytes. */
const LONGEST_PARENT = 60;

const noteSchema = z.object({
  labels: z.record(z.string(), z.string()),
  /** The sandbox's own folder, inside the run's work folder. */
  folder: z.string().optional(),
  engine: z.enum(["docker", "podman"]).optional(),
  socket: z.string().optional(),
});
export type RunNote = z.output<typeof noteSchema>;

/** What a sandbox has started, written down before it starts it, for whoever cleans up after a kill. */
export class RunRecord {
  /** Private, and in the temporary folder. */
  readonly folder: string;
  #note: RunNote;

  private constructor(folder: string, note: RunNote) {
    this.folder = folder;
    this.#note = note;
  }

  static begin(host: Host, planDigest = ""): RunRecord {
    const folder = fs.mkdtempSync(join(parentOf(host), PREFIX));
    const record = new RunRecord(folder, {
      labels: labelsFor(host, `${host.token}-${basename(folder).slice(PREFIX.length)}`, planDigest),
    });
    record.add({});
    return record;
  }

  /** This user's records. Another user's could name any folder for removal, so they are never read. */
  static all(host: Host): RunRecord[] {
    const folders = listFolder(parentOf(host)).filter((name) => name.startsWith(PREFIX));
    return folders.flatMap((name) => {
      const folder = join(parentOf(host), name);
      try {
        const stats = fs.lstatSync(folder);
        if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) return [];
        return [new RunRecord(folder, noteSchema.parse(JSON.parse(fs.readFileSync(join(folder, RECORD), "utf8"))))];
      } catch {
        // Its run is just beginning, or has just ended.
        return [];
      }
    });
  }

  get note(): RunNote {
    return this.#note;
  }

  get labels(): Labels {
    return this.#note.labels;
  }

  add(facts: Partial<RunNote>): void {
    this.#note = { ...this.#note, ...facts };
    // Not flushed: only a killed process matters here, and waiting for a busy disk would delay every run.
    fs.writeFileSync(join(this.folder, "next"), JSON.stringify(this.#note));
    fs.renameSync(join(this.folder, "next"), join(this.folder, RECORD));
  }

  /** Notes the identity of a process that leads a group. */
  addLeader(identity: string): void {
    fs.writeFileSync(join(this.folder, LEADER + encodeURIComponent(identity)), "");
  }

  leaders(): string[] {
    const names = listFolder(this.folder).filter((name) => name.startsWith(LEADER));
    return names.map((name) => decodeURIComponent(name.slice(LEADER.length)));
  }

  remove(): void {
    removeTree(this.folder);
  }
}

function parentOf({ env: { TMPDIR } }: Host): string {
  return TMPDIR?.startsWith("/") && Buffer.byteLength(TMPDIR) <= LONGEST_PARENT && fs.existsSync(TMPDIR)
    ? TMPDIR
    : "/tmp";
}
