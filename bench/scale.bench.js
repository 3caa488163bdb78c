// Needs the engine of scripts/test-engines.sh.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { action, BENCHLOCK, compare, run } from "./support/measure.js";
import { writeVariants } from "./support/variants.js";

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

export default function scale(cwd) {
  const before = () => rmSync(join(cwd, "out"), { recursive: true, force: true });
  comparators(cwd, before);
  wideVcfs(cwd);
  fixtures(cwd, before);
}

/** Plans whose comparators each leave 20 outputs. */
function comparators(cwd, before) {
  run([...BENCHLOCK, "init", "."], cwd);
  const plan = JSON.parse(readFileSync(join(cwd, "benchlock/plan.json"), "utf8"));
  const calls = plan.comparators.find(({ mode }) => mode === "precomputed").callset_input;
  const names = ["callset", ...numbers(19).map((n) => `copy${n}`)];
  writeFileSync(
    join(cwd, "benchlock/copy"),
    '#!/bin/sh\n[ "$1" = -v ] && echo 1 && exit\nfrom=$1\nshift\ntee "$@" <"$from" >/dev/null\n',
    { mode: 0o755 },
  );
  const contenders = [5, 50].flatMap((count) => {
    const file = `benchlock/${count}.json`;
    const callers = numbers(count).map((n) => ({
      ...{ id: `c${n}`, declared_engine: "copy", mode: "execute", analysis_inputs: [calls] },
      tool: { executable: { path: "copy" }, version_argv: ["-v"] },
      argv: [`\${input:${calls}}`, ...names.map((name) => `\${output:${name}}`)],
      outputs: Object.fromEntries(names.map((name) => [name, `calls/c${n}/${name}.vcf`])),
    }));
    writeFileSync(join(cwd, file), JSON.stringify({ ...plan, gate: undefined, comparators: callers }));
    run([...BENCHLOCK, "pin", file, "--isolation", "bubblewrap"], cwd);
    const name = `${count} comparators, ${count * names.length} outputs`;
    return [
      { name, command: [...BENCHLOCK, "execute", file, "--out", "out", "--isolation", "bubblewrap"], before },
      {
        name: `${name}, through the action`,
        command: action("execute", { plan: file, out: "out", isolation: "bubblewrap", upload: false }),
        before,
      },
    ];
  });
  compare("execute under bubblewrap", contenders, { cwd, rounds: 3, target: "at most ten times the time" });
  compare(
    "verify, of those 1,000 outputs",
    [
      { name: "benchlock verify", command: [...BENCHLOCK, "verify", "out"] },
      { name: "the verify action", command: action("verify", { dir: "out" }) },
    ],
    { cwd },
  );
}

function wideVcfs(cwd) {
  writeVariants(cwd, { records: 20e3, contigs: 2, contigLength: 1e6 });
  const widen = String.raw`BEGIN { for (n = 1; n < 2500; n++) { names = names "\tS" n; calls = calls "\t0/" n % 2 ":" n % 97 } }
    /^##/ { print; next } { print $0 (/^#/ ? names : calls) }`;
  run(`awk '${widen}' query.vcf | bgzip -@2 > wide.vcf.gz`, cwd);
  const score = ["score", "--truth", "truth.vcf.gz", "--query", "wide.vcf.gz", "--reference", "ref.fa"];
  compare(
    "20,000 records of 2,500 samples, for the last sample",
    [
      {
        name: "benchlock score",
        command: [...BENCHLOCK, ...score, "--match", "allele", "--sample", "S2499", "--truth-sample", "S"],
      },
      {
        name: "bcftools view -s, then norm",
        command: "bcftools view -s S2499 -Ou wide.vcf.gz | bcftools norm -m -any -f ref.fa -Ou > /dev/null",
      },
    ],
    { cwd, rounds: 3 },
  );
}

function fixtures(cwd, before) {
  const image = process.env.BENCHLOCK_TEST_IMAGE_SAMTOOLS;
  const wdl = `version 1.0
task echo {
  input { Int n }
  command { echo ~{n} }
  output { Int same = read_int(stdout()) }
  runtime { docker: "${image}" }
}`;
  writeFileSync(join(cwd, "echo.wdl"), wdl);
  for (const n of numbers(200)) {
    const fixture = {
      ...{ schema: "benchlock.fixture.v1", id: `case-${n}`, version: "1.0.0", source: { wdl: "../../echo.wdl" } },
      ...{ files: [], inputs: { n }, assertions: [{ kind: "value_equals", output: "same", expected: n }] },
    };
    mkdirSync(join(cwd, `cases/${n}`), { recursive: true });
    writeFileSync(join(cwd, `cases/${n}/fixture.json`), JSON.stringify(fixture));
  }
  const test = [...BENCHLOCK, "wdl", "test", "cases", "--yes", "--isolation", "docker", "--out", "out"];
  const inputs = { fixtures: "cases", isolation: "docker", out: "out", upload: false, shard: "1/10" };
  compare(
    "wdl test on Docker",
    [
      { name: "20 fixtures", command: [...test, "--shard", "1/10"], before },
      { name: "20 fixtures, through the action", command: action("fixture-test", inputs), before },
      { name: "200 fixtures", command: test, before },
    ],
    { cwd, rounds: 1, target: "at most ten times the time" },
  );
}
