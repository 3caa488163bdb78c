import { ok } from "node:assert";
import type { Hashed } from "../../core/hashing.ts";
import type { Problem } from "../../core/problems.ts";
import type { Bed } from "../../formats/bed.ts";
import type { Fasta } from "../../formats/fasta.ts";
import { fileId, type PlanFile } from "../plan/files.ts";
import type { ListedBed } from "./strata-table.ts";

/** One read of a file: its hash and, where it was parsed, what it holds. */
export interface Scan {
  hashed: Hashed;
  problems: Problem[];
  contigs?: Map<string, number>;
  layouts?: Fasta["layouts"];
  bed?: Bed;
  listed?: ListedBed[];
}

export interface ReadFile extends Scan {
  /** As the plan names it, made absolute. */
  path: string;
  /** With links resolved, once. This is what was hashed, and what gets mounted. */
  real: string;
}

/** The files that were read and held to their pins, by ID. To ask for one that was not selected is a bug. */
export class PinnedInputs {
  readonly files: ReadonlyMap<string, ReadFile>;

  constructor(files: Iterable<readonly [id: string, file: ReadFile]> = []) {
    this.files = new Map(files);
  }

  with(files: ReadonlyMap<string, ReadFile>): PinnedInputs {
    return new PinnedInputs([...this.files, ...files]);
  }

  /** Spares files a second read for their hash alone. One that must be parsed, or is here already, is passed over. */
  withHashed(files: readonly (Omit<ReadFile, "problems"> & { file: PlanFile })[]): PinnedInputs {
    const whole = files.filter(({ file }) => !file.format && !this.files.has(file.id));
    return this.with(new Map(whole.map(({ file, ...read }) => [file.id, { ...read, problems: [] }])));
  }

  file(id: string): ReadFile {
    const file = this.files.get(id);
    ok(file, `${id} was not read.`);
    return file;
  }

  hasInput(id: string): boolean {
    return this.files.has(fileId(["inputs", id]));
  }

  input(id: string): ReadFile {
    return this.file(fileId(["inputs", id]));
  }

  bed(id: string): Bed {
    return this.bedFile(fileId(["inputs", id]));
  }

  bedFile(id: string): Bed {
    const { bed } = this.file(id);
    ok(bed, `${id} was not read as a BED.`);
    return bed;
  }

  contigs(id: string): Map<string, number> {
    const { contigs } = this.input(id);
    ok(contigs, `${id} was not read as a FASTA.`);
    return contigs;
  }
}
