import { join } from "node:path";
import type * as z from "zod";
import { sha256 } from "../core/digest.ts";
import { problemsOf } from "../core/errors.ts";
import { canonicalPath } from "../core/paths.ts";
import { fail, type Problem } from "../core/problems.ts";
import { RecordStore } from "../core/records.ts";
import { listFolder } from "../core/tree.ts";
import { problem } from "../wdl/bundles/codes.ts";
import { openPrivateRoot, type PrivateRoot } from "../wdl/private-root.ts";

type Shelf = "drafts" | "missions" | "grants";

/** An owner's name as a folder's: any text, on any disk. */
export function ownerFolder(owner: string): string {
  return sha256(owner).slice(0, 32);
}

/** One owner's part of the store. It has no way to another's, whose records therefore look like none. */
export class Store {
  readonly owner: string;
  readonly root: PrivateRoot;

  constructor(folder: string, owner: string) {
    this.owner = owner;
    this.root = openPrivateRoot(folder, "store root");
  }

  /** `id` becomes a folder's name, so it must have passed its schema. */
  record<Value extends object>(shelf: Shelf, id: string, schema: z.ZodType<Value>): RecordStore<Value> {
    const folder = join(this.#folder(shelf), id);
    // The root must still be the same private folder, and so must every folder down to the record.
    return new RecordStore(folder, schema, () => {
      this.root.recheck();
      if (canonicalPath(folder) !== folder)
        fail(problem("root_replaced", "A folder in the store was replaced by a link.", { file: folder }));
      openPrivateRoot(folder, "record's folder");
    });
  }

  /** Reads each record of a shelf. A damaged one does not hide the others. */
  list<Found>(shelf: Shelf, read: (id: string) => Found | undefined): { found: Found[]; problems: Problem[] } {
    const problems: Problem[] = [];
    const found = listFolder(this.#folder(shelf)).flatMap((id) => {
      try {
        return read(id) ?? [];
      } catch (error) {
        problems.push(...problemsOf(error));
        return [];
      }
    });
    return { found, problems };
  }

  #folder(shelf: Shelf): string {
    return join(this.root.path, "owners", ownerFolder(this.owner), shelf);
  }
}
