import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { parseLedger } from "../../src/lockbox/ledger/entries.ts";
import { ACT, act, commit, git, USES } from "../support/act.ts";
import { artifactService } from "../support/artifact-service.ts";
import { benchlock, succeed } from "../support/cli.ts";
import { example, shell } from "../support/docs.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { newKey } from "../support/lockbox.ts";
import { simulatedStudy } from "../support/simulated-study.ts";
import { describeWith } from "../support/tools.ts";

const TOOLS = ["freebayes", "bcftools", "samtools", "bwrap"];
const BUBBLEWRAP = ["--isolation", "bubblewrap"];
const SLOW = { timeout: 600_000 };

const failures = ({ checks }) =>
  checks.filter(({ passed }) => !passed).map(({ sample, callset, name }) => `${sample} ${callset} ${name}`);
const ONLY_C = ["C freebayes SNV recall", "C bcftools SNV recall"];
const totals = ({ rows }) => rows.filter(({ stratum }) => stratum === "all");

async function withShallowSample() {
  const cwd = simulatedStudy(2);
  await succeed(["pin", "plan.json", ...BUBBLEWRAP], { cwd });
  return cwd;
}

async function seal(cwd, ...ledger) {
  const { identity, recipient } = await newKey();
  const flags = ["--recipient", recipient, "--max-openings", "1", "--ledger", "ledger.jsonl", ...ledger];
  for (const path of (await succeed(["seal", "plan.json", ...flags], { cwd })).move_away) rmSync(path);
  return identity;
}

describeWith(TOOLS, "FreeBayes and bcftools on the study of docs/studies.md", () => {
  test("pass when every sample is deep enough", SLOW, async () => {
    const cwd = simulatedStudy(30);
    await shell(
      example("docs/studies.md", "sh", "execute").replace(/^benchlock (pin|execute).*/gm, `$& ${BUBBLEWRAP.join(" ")}`),
      cwd,
    );
    const { verdict, checks, agreement } = readJson(cwd, "reports/verdict.json");
    expect([verdict, checks.length]).toEqual(["PASS", 14]);
    for (const pair of agreement.filter(({ type }) => type === "all")) expect(pair.shared).toBeGreaterThan(70);
  });

  test("fail on one shallow sample though the pool passes, and get the same counts in a lockbox", SLOW, async () => {
    const cwd = await withShallowSample();
    await succeed(["execute", "plan.json", "--out", "run", ...BUBBLEWRAP], { cwd });
    const { exitCode, json: plain } = await benchlock(["gate", "run"], { cwd });
    expect([exitCode, failures(plain)]).toEqual([1, ONLY_C]);

    writeFiles(cwd, { key: await seal(cwd) });
    for (const only of ["freebayes", "bcftools"])
      await succeed(["freeze", "plan.json", "--only", only, "--out", `frozen/${only}`, ...BUBBLEWRAP], { cwd });
    const flags = ["--frozen", "frozen", "--identity", "key", "--ledger", "ledger.jsonl", "--out", "result"];
    const { gate } = (await benchlock(["evaluate", "plan.json", ...flags], { cwd })).json;
    expect([failures(gate), totals(gate), gate.agreement]).toEqual([ONLY_C, totals(plain), plain.agreement]);
  });
});

describeWith([...TOOLS, ...ACT], "the same study under act", () => {
  test("fails the job, and names the sample", SLOW, async () => {
    const cwd = writeFiles(await withShallowSample(), {
      ".github/workflows/study.yml": `
on: push
jobs:
  study:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ${USES}@v1
        with: { plan: plan.json, isolation: bubblewrap }
`,
    });
    await commit(cwd);
    const service = await artifactService();
    const { exitCode, log } = await act(cwd, { service });
    expect([exitCode, log]).toEqual([1, expect.stringContaining("SNV recall of freebayes in C is")]);
    expect(failures(JSON.parse(service.files("benchlock-study-report")["verdict.json"]))).toEqual(ONLY_C);
  });

  test("has a freeze job for each caller and sample, and one opening", SLOW, async () => {
    const [cwd, origin] = [await withShallowSample(), tempFolder()];
    await git(origin, "init", "--bare");
    await git(cwd, "init", "--initial-branch=main");
    await git(cwd, "remote", "add", "origin", origin);
    const identity = await seal(cwd, "--ledger-branch", "benchlock-ledger");
    const workflow = readText(ROOT, "templates/benchlock-lockbox.yml").replaceAll("lockbox/*.json", "plan.json");
    await commit(writeFiles(cwd, { ".github/workflows/lockbox.yml": workflow }));
    const service = await artifactService();
    const { exitCode, log } = await act(cwd, { event: "schedule", service, secrets: { LOCKBOX_IDENTITY: identity } });
    expect([exitCode, log]).toEqual([1, expect.stringContaining("SNV recall of freebayes in C is")]);
    expect(service.artifacts.filter(({ name }) => /-frozen-\w+@/.test(name))).toHaveLength(8);
    expect(JSON.parse(service.files("benchlock-study")["scores.json"]).samples).toHaveLength(4);
    const ledger = parseLedger(await git(origin, "show", "benchlock-ledger:ledger.jsonl"));
    expect(ledger.map(({ kind, truth }) => [kind, truth?.length])).toEqual([
      ["budget", 3],
      ["opening", 3],
      ["result", undefined],
    ]);
  });
});
