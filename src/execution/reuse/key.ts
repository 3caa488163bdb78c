import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { canonicalJson, type Digest, digestOf, sha256 } from "../../core/digest.ts";
import { isWithin } from "../../core/paths.ts";
import { BASE, FIXED_ENVIRONMENT } from "../../isolation/defaults.ts";
import { hostRoot } from "../../isolation/layout/mounts.ts";
import { liveTree } from "../../isolation/live-tree.ts";
import type { Step } from "../../isolation/spec.ts";
import type { Contents } from "./contents.ts";

const PROGRAM_FOLDERS = (FIXED_ENVIRONMENT.PATH ?? "").split(":");

type Time = "mtimeMs" | "ctimeMs";

export interface StepKey {
  digest: Digest;
  /** It sees the host's system folders, which are too large to take into every run's digests. */
  onHost: boolean;
  /** Over its limits, which `digest` leaves out. */
  limits: Digest;
}

/** Says when two pieces of work are the same. Limits are left out, so that raising one repeats nothing that succeeded. */
export class Keys {
  readonly #contents: Contents;
  readonly #system = hostRoot().mounts;
  readonly #folders = new Map<string, Digest>();

  constructor(contents: Contents) {
    this.#contents = contents;
  }

  /** Of steps that share a stage. `terms` is whatever else decides their outputs, or whether they succeed. */
  async of(steps: readonly Step[], terms: object): Promise<StepKey> {
    const described = await Promise.all(steps.map((step) => this.#describe(step)));
    // With no sandbox, a tool sees its stage, whose name is new each time.
    const text = steps.reduce((all, { stage }) => all.replaceAll(stage, BASE), canonicalJson([described, terms]));
    const limits = digestOf(steps.map((step) => step.limits));
    return { digest: `sha256:${sha256(text)}`, limits, onHost: steps.some(({ image }) => !image) };
  }

  async #describe({ image, argv, env, cwd, readOnly, hidden }: Step): Promise<object> {
    const mounts = readOnly.map(async ({ source, target }) => [
      target,
      isAbsolute(target) ? this.#unpinned(source, hidden, "ctimeMs") : await this.#contents.of(source),
    ]);
    const root = image ?? {
      // A package gives its files the same modification time on every machine.
      programs: PROGRAM_FOLDERS.filter((it) => existsSync(it)).map((it) =>
        this.#unpinned(realpathSync(it), hidden, "mtimeMs"),
      ),
      // An earlier run may have shown the tool what this one hides.
      hidden: hidden.filter((path) => this.#system.some(({ source }) => isWithin(source, path))).sort(),
    };
    return { root, argv, env, cwd, mounts: Object.fromEntries(await Promise.all(mounts)) };
  }

  /** A folder of the host's, which may be gigabytes: the name, size and time of each file that a tool sees there. */
  #unpinned(folder: string, hidden: readonly string[], time: Time): Digest {
    const unseen = hidden.filter((path) => isWithin(folder, path));
    const name = JSON.stringify([folder, unseen, time]);
    const digest = this.#folders.get(name) ?? digestOf(factsUnder(folder, unseen, time).sort());
    this.#folders.set(name, digest);
    return digest;
  }
}

/** When anything that a tool without an image sees of the host was last installed, changed or removed. */
export function lastHostChange(): number {
  let last = 0;
  for (const { source } of hostRoot().mounts)
    for (const { stats } of liveTree(source)) last = Math.max(last, stats.ctimeMs);
  return last;
}

function factsUnder(folder: string, unseen: readonly string[], time: Time): string[] {
  const facts: string[] = [];
  for (const { path, stats } of liveTree(folder)) {
    const name = path.toString();
    if (stats.isDirectory() || unseen.some((it) => name === it || name.startsWith(`${it}/`))) continue;
    facts.push(`${name} ${stats.isSymbolicLink() ? readlinkSync(path) : `${stats.size} ${stats[time]}`}`);
  }
  return facts;
}
