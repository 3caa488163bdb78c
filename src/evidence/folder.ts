import type { KeyObject } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmdirSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { canonicalJson, type Digest, type Sha256, sha256 } from "../core/digest.ts";
import { errorCode } from "../core/errors.ts";
import { writeAtomic, writeNew } from "../core/files.ts";
import { hashFiles } from "../core/hash-files.ts";
import type { Host } from "../core/host.ts";
import { parentsOf } from "../core/paths.ts";
import { Pool } from "../core/pool.ts";
import type { Problem } from "../core/problems.ts";
import { compareText } from "../core/text.ts";
import { removeTree, requireEmptyFolder } from "../core/tree.ts";
import { VERSION } from "../core/version.ts";
import type { FinishedSteps } from "../execution/reuse/finished-steps.ts";
import { outputProblems } from "../files/inventory.ts";
import { checksumsOf, type Disclosure, type EvidenceFile, type Manifest, manifestName } from "./manifest.ts";
import { CHECKSUMS, WORK } from "./names.ts";
import { signEvidence } from "./signature.ts";
import { readSigningKey } from "./signing-keys.ts";
import { type Evidence, integrityProblems } from "./verify.ts";

/** A manifest's own fields. The envelope and the fixed claims are added to them. */
export interface ManifestFields extends Record<string, unknown> {
  kind: Manifest["kind"];
  plan_digest: Digest;
  status: string;
}

type ClaimedFields = ManifestFields & Pick<Manifest, "os_sandbox_established">;

/** An evidence folder while a run fills it. Its `Recorder` makes and finishes it. */
export class EvidenceFolder {
  /** Absolute, with links resolved. */
  readonly root: string;
  /** Private room on the same disk, for staging and scratch. */
  readonly work: string;
  /** Present in a run whose steps may be reused, and which may reuse others'. */
  finished?: FinishedSteps;
  readonly #host: Host;
  readonly #files = new Map<string, EvidenceFile>();
  readonly #key?: KeyObject;
  readonly #existed: boolean;

  /** With `signKey`, a PEM file or its text, the finished evidence is signed. A bad key stops the run here. */
  constructor(host: Host, out: string, signKey?: string) {
    this.#key = signKey === undefined ? undefined : readSigningKey(signKey);
    requireEmptyFolder(out);
    this.#existed = existsSync(out);
    mkdirSync(out, { recursive: true });
    this.#host = host;
    this.root = realpathSync(out);
    this.work = join(this.root, WORK);
    // Not recursive: of two runs that race for one folder, one stops here.
    mkdirSync(this.work, { mode: 0o700 });
  }

  /** Leaves the folder as it was found, for a run that stops before it has written anything. */
  discard(): void {
    removeTree(this.work);
    if (!this.#existed) rmdirSync(this.root);
  }

  /** Where a payload file goes, with its folders made. */
  place(path: string): string {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    return join(this.root, path);
  }

  write(path: string, data: string | Uint8Array, disclosure: Disclosure): EvidenceFile {
    writeNew(join(this.root, path), data);
    return this.record(path, { sha256: sha256(data), size: Buffer.byteLength(data) }, disclosure);
  }

  /** Lists a file that is in place and has been hashed. */
  record(path: string, { sha256, size }: { sha256: Sha256; size: number }, disclosure: Disclosure): EvidenceFile {
    const file = { path, size, sha256, disclosure };
    this.#files.set(path, file);
    return file;
  }

  listed(path: string): EvidenceFile | undefined {
    return this.#files.get(path);
  }

  /** Forgets the files under a folder, which the caller then removes. */
  unlist(folder: string): void {
    for (const path of this.#files.keys()) if (path.startsWith(`${folder}/`)) this.#files.delete(path);
  }

  /** Takes a file out again, with the folders that held nothing else. */
  remove(path: string): void {
    unlinkSync(join(this.root, path));
    this.#files.delete(path);
    for (const folder of parentsOf(path).reverse()) {
      try {
        rmdirSync(join(this.root, folder));
      } catch (error) {
        if (errorCode(error) === "ENOTEMPTY") return;
        throw error;
      }
    }
  }

  /**
   * Hashes and lists files that are in place, or that are copied there from their namesakes in the folder `from`. One
   * that never came to be in place is passed over. It works after a cancellation too, so that logs are kept.
   */
  async adopt(wanted: readonly string[], disclosure: Disclosure, from?: string): Promise<void> {
    const paths = wanted.filter((path) => from || existsSync(join(this.root, path)));
    const requests = paths.map((path) => ({
      ...(from ? { path: join(from, basename(path)), copyTo: this.place(path) } : { path: join(this.root, path) }),
      noFollow: true,
    }));
    const hashes = await hashFiles(this.#finishingHost(), "Hashing outputs", requests);
    for (const [index, hashed] of hashes.entries()) this.record(paths[index] as string, hashed, disclosure);
  }

  /**
   * Removes the private folder, checks the inventory, writes the manifest last, and verifies the result. `describe`
   * gets every problem, the inventory's included; with any, the evidence records a failure.
   */
  async finish(
    earlier: readonly Problem[],
    describe: (problems: readonly Problem[]) => ClaimedFields,
  ): Promise<{ evidence: Evidence; problems: Problem[] }> {
    removeTree(this.work);
    const problems = [...earlier, ...outputProblems(this.root, [...this.#files.keys()], "The run")];
    const evidence = this.#seal(describe(problems), problems);
    if (problems.length > 0) return { evidence, problems };
    const late = await integrityProblems(this.#finishingHost(), evidence);
    return { evidence: late.length > 0 ? this.#seal(describe(late), late) : evidence, problems: late };
  }

  #seal(fields: ClaimedFields, problems: readonly Problem[]): Evidence {
    const manifest: Manifest = {
      ...fields,
      schema: "benchlock.evidence.v1",
      benchlock_version: VERSION,
      succeeded: problems.length === 0,
      // A problem's place is a host path, its excerpt may be patient data, and an unforeseen error may quote either.
      problems: problems.map(({ code, message }) => ({
        code,
        message: code === "internal_error" ? "Unexpected error." : message.replaceAll(this.root, "."),
      })),
      scientific_pass_fail: "NOT_COMPUTED",
      scientific_independence_established: false,
      clinical_validation_established: false,
      files: [...this.#files.values()].sort((a, b) => compareText(a.path, b.path)),
    };
    const text = canonicalJson(manifest);
    const evidence: Evidence = { root: this.root, manifest, digest: `sha256:${sha256(text)}`, whole: true };
    writeAtomic(join(this.root, manifestName(manifest.kind)), text);
    writeAtomic(join(this.root, CHECKSUMS), checksumsOf(evidence));
    if (this.#key) signEvidence(evidence, this.#key);
    return evidence;
  }

  #finishingHost(): Host {
    return this.#host.signal.aborted ? { ...this.#host, pool: new Pool(1, new AbortController().signal) } : this.#host;
  }
}
