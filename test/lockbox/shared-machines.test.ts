import { existsSync, readdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { PATIENCE_MS } from "../../src/lockbox/ledger/attempts.ts";
import { parseLedger } from "../../src/lockbox/ledger/entries.ts";
import { describeOwner } from "../../src/lockbox/private-folder.ts";
import { benchlock, CLI, start } from "../support/cli.ts";
import { clockAhead } from "../support/clock.ts";
import { call } from "../support/commands.ts";
import { readText, tempFolder, writeFiles } from "../support/files.ts";
import { filesHolding, lockbox, newKey } from "../support/lockbox.ts";
import { precomputed, project, SEQUENCE, script, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const matching = (plan) => Object.assign(plan, { evaluation: { builtin: "allele-match" } });
const kindsIn = (text) => parseLedger(text).map(({ kind }) => kind);
const tenOf = (work) => Promise.all(Array.from({ length: 10 }, work));

describe("ten evaluations of one callset at once", () => {
  const LEDGERS = {
    "a file": async (box) => ({ flags: [], read: async () => readText(box.ledger) }),
    async "a branch"(box) {
      const origin = tempFolder();
      await execa({
        cwd: box.cwd,
        shell: true,
      })`git init -q --bare ${origin}; git init -q; git remote add origin ${origin}`;
      box.restore();
      await box.seal({ ledger: "ledger.jsonl", ledger_branch: "ledger" });
      const read = async () => (await execa({ cwd: origin })`git show ledger:ledger.jsonl`).stdout;
      return { flags: ["--ledger-branch", "ledger"], read };
    },
  };

  it.each(Object.keys(LEDGERS))("spend one opening of a ledger in %s, and all get its scores", async (place) => {
    const box = await lockbox({ edit: matching, sealWith: { max_openings: 1 } });
    const { flags, read } = await LEDGERS[place](box);
    const frozen = await box.freeze();
    const runs = await tenOf(() => benchlock(...box.evaluating(frozen, ...flags)));
    expect(runs.flatMap(({ codes }) => codes)).toEqual([]);
    expect(runs.map(({ json }) => json.rows[0])).toEqual(Array(10).fill(expect.objectContaining({ tp: 2, fn: 1 })));
    expect(runs.filter(({ json }) => !json.ledger.reused)).toHaveLength(1);
    expect([kindsIn(await read()), readdirSync(box.temp)]).toEqual([
      ["budget", "opening", "result", ...Array(9).fill("repeat")],
      [],
    ]);
  });

  it("spend one opening on an evaluator that fails", async () => {
    const box = await lockbox({ files: { "tools/evaluator": script("exit 1") } });
    const frozen = await box.freeze();
    const codes = (await tenOf(() => box.evaluate([frozen]))).flatMap(({ codes }) => codes);
    expect(codes.sort()).toEqual([...Array(9).fill("opening_failed"), "step_failed"]);
    expect(kindsIn(readText(box.ledger))).toEqual(["budget", "opening", "failure"]);
  });
});

describe("the plaintext of an evaluation", () => {
  /** Starts one whose evaluator goes on copying the truth until the file `done` exists. */
  async function running(env) {
    const done = join(tempFolder(), "done");
    const body = `echo $$ > "${done}.pid"; until [ -e "${done}" ]; do cp "$1" "$4.txt"; sleep 0.1; done; echo 1 > "$4.txt"`;
    const box = await lockbox({
      sealWith: { max_openings: 1 },
      files: { "data/truth.vcf": vcf([60], "MARKER"), "tools/evaluator": script(body) },
    });
    const frozen = await box.freeze();
    const [args, options] = box.evaluating(frozen);
    const child = start(args, { ...options, env: { ...options.env, ...env } });
    const finish = () => void writeFiles("/", { [done]: "" });
    const traces = () => filesHolding("MARKER", box.temp);
    await vi.waitUntil(() => traces().some((path) => path.endsWith("copy.txt")), 60_000);
    const status = `/proc/${readText(`${done}.pid`).trim()}/status`;
    const evaluatorRuns = () => existsSync(status) && !/^State:\tZ/m.test(readText(status));
    onTestFinished(() => {
      finish();
      return vi.waitUntil(() => !evaluatorRuns(), 60_000);
    });
    return { box, frozen, child, traces, finish, evaluatorRuns };
  }

  const NEXT = {
    async seal(box) {
      const { cwd, plan } = project();
      const { recipient } = await newKey();
      return call("seal", { plan, recipient: [recipient], ledger: join(cwd, "ledger"), max_openings: 1 }, box.host());
    },
    freeze: (box) => box.freeze(),
    "evaluate, even one that is refused": (box) => box.evaluate([tempFolder()]),
  };

  it.each(Object.keys(NEXT))("is kept while it runs, and once it is killed goes with the next %s", async (next) => {
    const { box, child, traces, evaluatorRuns } = await running();
    await NEXT[next](box);
    expect([traces().length > 0, evaluatorRuns()]).toEqual([true, true]);
    child.kill("SIGKILL");
    await child;
    expect(traces()).not.toEqual([]);
    await NEXT[next](box);
    expect([readdirSync(box.temp), evaluatorRuns()]).toEqual([[], false]);
  });

  it.each(["SIGKILL", "SIGINT"])("is opened again after %s, on record and under the same opening", async (signal) => {
    const { box, frozen, child, finish } = await running();
    child.kill(signal);
    await child;
    finish();
    clockAhead(PATIENCE_MS);
    expect((await box.evaluate([frozen])).json).toMatchObject({ ok: true, ledger: { openings: 1, reused: false } });
    expect(kindsIn(readText(box.ledger))).toEqual(["budget", "opening", "resumption", "result"]);
  });

  it("goes at once when an uncaught error ends the process", async () => {
    const crash = tempFolder({ "crash.cjs": 'process.on("SIGUSR2", () => { throw new Error("crash"); });' });
    const { box, child } = await running({ NODE_OPTIONS: `--require ${crash}/crash.cjs` });
    child.kill("SIGUSR2");
    expect((await child).stderr).toContain("Error: crash");
    expect(readdirSync(box.temp)).toEqual([]);
  });

  const [identity, , namespace] = describeOwner().split("\n");
  const dead = identity.replace(/\d+$/, "1");
  const earlier = identity.replace(/^[^/]+/, "another-boot");

  it.each([
    ["a dead process of this machine", [dead, hostname(), namespace], false],
    ["a dead process, named with nothing else", [dead], false],
    ["this machine before it restarted", [earlier, hostname(), namespace], false],
    ["a free process number, where there is no more to go by", [2 ** 22 + 1, hostname(), ""], false],
    ["a process number in use", [process.pid, hostname(), ""], true],
    ["a living process", [identity, hostname(), namespace], true],
    ["another machine", [earlier, "node-17", namespace], true],
    ["another machine, by a process number", [2 ** 22 + 1, "node-17", ""], true],
    ["another container", [dead, hostname(), "pid:[1]"], true],
    ["a run that is just starting", [], true],
  ])("that belongs to %s is kept: %j, %s", async (_, owner, kept) => {
    const box = await lockbox({ edit: matching });
    writeFiles(join(box.temp, "benchlock-private-0123"), { owner: owner.join("\n"), "opened/truth.vcf": "MARKER" });
    await box.freeze();
    expect(filesHolding("MARKER", box.temp)).toHaveLength(Number(kept));
  });
});

const NODE24 = process.env.BENCHLOCK_TEST_NODE24;

describeWith([{ BENCHLOCK_TEST_NODE24: NODE24 }], "under ulimit -v, on a machine of 64 cores", () => {
  const NODES = { "the tests' Node": process.execPath, "Node 24": `${NODE24}/node` };
  const [SITES, CALLSETS] = [170_000, 8];

  /** Each VCF is large enough for a thread of its own, and there are more of them than threads fit. */
  function large() {
    const bases = SEQUENCE.repeat(4000);
    const line = (at) => `chr1\t${at}\t.\t${bases[at - 1]}\t${bases[at - 1] === "A" ? "G" : "A"}\t.\tPASS\t.\n`;
    const records = Array.from({ length: SITES }, (_, index) => line(1 + 7 * index)).join("");
    const header = (name) => vcf([], name).replace("length=300", `length=${bases.length}`);
    const ids = Array.from({ length: CALLSETS }, (_, index) => `calls${index}`);
    const all = `chr1\t0\t${bases.length}\n`;
    const edit = (plan) => {
      Object.assign(matching(plan), { reference_contigs: { chr1: bases.length } });
      for (const id of ids) plan.inputs[id] = { path: `${id}.vcf` };
      plan.comparators = ids.map((id) => precomputed(id, id));
    };
    return project(edit, {
      ...Object.fromEntries(ids.map((id) => [`${id}.vcf`, header(id) + records.slice(line(1).length)])),
      "data/truth.vcf": header("truth") + records,
      "data/ref.fa": `>chr1\n${bases}\n`,
      ...{ "data/confident.bed": all, "data/effective.bed": all, "data/callable.bed": `# callable\n${all}` },
      "cores.cjs": `require("node:os").availableParallelism = () => 64;
        require("node:module").syncBuiltinESMExports();
        process.on("worker", () => require("node:fs").appendFileSync("threads", "x"));`,
    });
  }

  it.each(Object.keys(NODES).flatMap((node) => [4, 8].map((gib) => [node, gib])))(
    "%s seals, freezes and evaluates on threads in %i GiB",
    async (node, gib) => {
      const { cwd } = large();
      const [{ identity, recipient }, temp] = [await newKey(), tempFolder()];
      const { stdout } = await execa({
        cwd,
        shell: "bash",
        env: { RUNNER_TEMP: temp },
      })(`set -e; ulimit -v ${gib * 2 ** 20}
        benchlock() { "${NODES[node]}" --require ./cores.cjs "${CLI}" "$@"; }
        benchlock seal plan.json --recipient ${recipient} --ledger ledger --max-openings 1 >&2
        rm data/truth.vcf data/confident.bed data/effective.bed
        benchlock freeze plan.json --out frozen >&2
        rm threads
        benchlock evaluate plan.json --frozen frozen --identity ${identity} --ledger ledger --out out --json`);
      const snvs = JSON.parse(stdout).rows.filter(({ type, stratum }) => type === "snv" && stratum === "all");
      expect(snvs).toEqual(Array(CALLSETS).fill(expect.objectContaining({ tp: SITES - 1, fn: 1, fp: 0 })));
      expect(readText(cwd, "threads").length).toBeGreaterThan(1);
      expect(readdirSync(temp)).toEqual([]);
    },
  );
});
