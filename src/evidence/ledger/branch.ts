import { problem as coreProblem } from "../../core/codes.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { formatBytes, quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import { type LedgerStore, MAX_LEDGER_BYTES } from "./store.ts";

const AUTHOR = ["-c", "user.name=benchlock", "-c", "user.email=benchlock@invalid"];

export interface Branch {
  /** A folder of the clone whose `origin` holds the branch. */
  cwd: string;
  name: string;
  /** The ledger's name at the top of the branch. */
  file: string;
}

/** A push that is not a fast-forward is refused: that is the compare-and-swap. No local branch or file changes. */
export function branchLedger(host: Host, { cwd, name, file }: Branch): LedgerStore {
  if (/[/\\\p{Cc}]/u.test(file))
    fail(coreProblem("usage", `On a branch the ledger is a plain file name, not ${quote(file)}.`));
  const ref = `refs/heads/${name}`;
  const attempt = (args: string[], input?: string) =>
    host.git(args, { cwd, input: input ? Buffer.from(input) : undefined });

  function unreachable(stderr: string): never {
    const hint = "Run in a clone whose `origin` you may push to. In a workflow, the job needs `contents: write`.";
    const message = `Git cannot read or update the branch ${quote(name)}: ${stderr.trim()}`;
    return fail(problem("ledger_unreachable", message, { hint }));
  }

  async function git(args: string[], input?: string): Promise<string> {
    const { exitCode, stdout, stderr } = await attempt(args, input);
    return exitCode === 0 ? stdout.toString().trimEnd() : unreachable(stderr);
  }

  async function remoteTip(): Promise<string | undefined> {
    const lines = (await git(["ls-remote", "origin", ref])).split("\n");
    return lines.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0];
  }

  async function readBlob(blob: string): Promise<string> {
    const size = Number(await git(["cat-file", "-s", blob]));
    if (size <= MAX_LEDGER_BYTES) return git(["cat-file", "blob", blob]);
    const message = `The file is ${formatBytes(size)}; the limit is ${formatBytes(MAX_LEDGER_BYTES)}.`;
    return fail(coreProblem("file_too_large", message, { file: `${name}:${file}` }));
  }

  async function push(parent: string | undefined, others: string[], text: string): Promise<boolean> {
    const blob = await git(["hash-object", "-w", "--stdin"], text);
    const tree = await git(["mktree", "-z"], [...others, `100644 blob ${blob}\t${file}`, ""].join("\0"));
    const parents = parent ? ["-p", parent] : [];
    const commit = await git([...AUTHOR, "commit-tree", tree, ...parents, "-m", `Append to ${file}`]);
    const { exitCode, stderr } = await attempt(["push", "--quiet", "origin", `${commit}:${ref}`]);
    if (exitCode === 0) return true;
    const tip = await remoteTip();
    // The push may have arrived although its answer was lost.
    return tip === parent ? unreachable(stderr) : tip === commit;
  }

  return {
    file: `${name}:${file}`,
    async read() {
      const tip = await remoteTip();
      if (tip) await git(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", "origin", ref]);
      const listed = tip ? (await git(["ls-tree", "-z", "--full-tree", tip])).split("\0").filter(Boolean) : [];
      const others = listed.filter((entry) => !entry.endsWith(`\t${file}`));
      const text = others.length < listed.length ? await readBlob(`${tip}:${file}`) : "";
      return { text, replace: (next) => push(tip, others, next) };
    },
  };
}
