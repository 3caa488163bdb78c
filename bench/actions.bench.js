// Each action beside the commands that it calls. Uploads go to a stand-in on loopback, so they show only the packing.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveArtifacts } from "./support/artifacts.js";
import { writeDiploid } from "./support/diploid.js";
import { action, BENCHLOCK, compare, run } from "./support/measure.js";
import { library, numbers } from "./support/wdl.js";

const PLAN = "benchlock/plan.json";
const CLI = BENCHLOCK.map((word) => `"${word}"`).join(" ");
const shell = (lines, cwd) => run(`benchlock() { ${CLI} "$@"; }; ${lines}`, cwd);

export default async function actions(folder) {
  const runner = { CI: true, GITHUB_ACTIONS: true, GITHUB_EVENT_NAME: "push", ...(await serveArtifacts()) };
  const genome = writeDiploid(folder, 30);
  const sizes = {
    "the example of init, and 2 WDL cases": { init: "", cases: 2 },
    "a tenth of a genome as public data, and 100 WDL cases": {
      init: `--reference ref.fa --truth truth.vcf.gz --regions regions.bed --query query.vcf.gz --min snv:recall=0.5 --public`,
      cases: 100,
    },
  };
  for (const [title, { init, cases }] of Object.entries(sizes)) {
    const cwd = join(folder, String(cases));
    mkdirSync(cwd);
    if (init) run(`cp "${genome}"/{ref.fa*,*.vcf.gz,regions.bed} .`, cwd);
    writeWdl(cwd, cases);
    shell(`benchlock init ${init}; benchlock pin tests; git init -q; git remote add origin .`, cwd);
    run("git add benchlock; git -c user.name=bench -c user.email=bench@example.invalid commit -qm Plan", cwd);
    const env = { ...runner, GITHUB_SHA: run("git rev-parse HEAD", cwd).trim(), RUNNER_TEMP: join(cwd, "out") };
    const time = (name, lines, inputs, reset = () => {}) => {
      const before = () => {
        rmSync(env.RUNNER_TEMP, { recursive: true, force: true });
        mkdirSync(env.RUNNER_TEMP);
        reset();
      };
      const contenders = [
        { name: "the CLI", command: lines.replaceAll("benchlock ", `${CLI} `), before },
        { name: "the action", command: action(name, inputs, env), before },
      ];
      compare(`${name}: ${title}`, contenders, { cwd, rounds: 3 });
    };
    comparisons(cwd, time);
    wdl(cwd, time);
    lockbox(cwd, time);
  }
}

function writeWdl(cwd, cases) {
  const workflow = "workflow idle { input { File text } output { Float bytes = size(text) } }";
  const suite = {
    ...{ schema: "benchlock.fixture.v1", id: "parts", version: "1.0.0", source: { wdl: "../tasks.wdl", task: "t0" } },
    ...{ inputs: { text: { $fixture: "text.txt" } }, matrix: { n: numbers(cases) } },
    assertions: [{ kind: "value_equals", output: "lines", expected: 1 }],
  };
  const files = {
    "tasks.wdl": library(cases),
    "idle.wdl": `version 1.0\n${workflow}\n`,
    "tests/parts.fixture.json": JSON.stringify(suite),
    "tests/text.txt": "a line\n",
    "inputs.json": JSON.stringify({ text: "tests/text.txt" }),
  };
  mkdirSync(join(cwd, "tests"));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);
}

function comparisons(cwd, time) {
  const plan = { plan: PLAN };
  const execute = `benchlock execute ${PLAN} --out out/evidence`;
  shell(`benchlock execute ${PLAN} --out kept`, cwd);
  time("validate", `benchlock validate ${PLAN}`, plan);
  time("dry-run", `benchlock dry-run ${PLAN} --out out/evidence`, plan);
  time("execute", execute, plan);
  time("verify", "benchlock verify kept", { dir: "kept" });
  time("gate", "benchlock gate kept --out out/report", { dir: "kept" });
  time("benchlock", `${execute}; benchlock gate out/evidence --out out/report`, plan);
  time("history", "benchlock history kept --out out/history", { dir: "kept" }, () =>
    run("git update-ref -d refs/heads/benchlock-history", cwd),
  );
  time("center", "benchlock center --evidence kept --out out/site", { evidence: "kept" });
}

function wdl(cwd, time) {
  const isolation = "bubblewrap";
  const check = "benchlock wdl check tasks.wdl";
  const test = `benchlock wdl test tests --yes --isolation ${isolation} --out out/tests`;
  const gate = `benchlock execute ${PLAN} --out out/evidence; benchlock gate out/evidence --out out/report`;
  time("wdl-check", check, { sources: "tasks.wdl" });
  time("fixture-test", test, { fixtures: "tests", isolation });
  time("pr-gate", [check, test, gate].join("; "), { wdl: "tasks.wdl", fixtures: "tests", plans: PLAN, isolation });

  const { name, digest } = JSON.parse(shell("benchlock bundle init idle.wdl --out idle --json", cwd));
  const settings = { input_roots: ["tests"], runs_root: "runs", allowlist: [{ bundle: name, digest, images: [] }] };
  writeFileSync(join(cwd, "benchlock.json"), JSON.stringify(settings));
  const [request, inputs] = ["idle --inputs inputs.json", { bundle: "idle", inputs: "inputs.json" }];
  const approve = JSON.parse(shell(`benchlock wdl plan ${request} --json`, cwd)).plan_digest;
  time("wdl-plan", `benchlock wdl plan ${request}`, inputs);
  time("wdl-run", `benchlock wdl run ${request} --approve ${approve}`, { ...inputs, approve });
}

function lockbox(cwd, time) {
  const plan = JSON.parse(readFileSync(join(cwd, PLAN), "utf8"));
  writeFileSync(join(cwd, PLAN), JSON.stringify({ ...plan, data: undefined }));
  const seal = `benchlock seal ${PLAN} --recipient $(age-keygen -y key) --ledger unspent --max-openings 1 --json`;
  for (const path of JSON.parse(shell(`age-keygen -o key; ${seal}`, cwd)).move_away) rmSync(path);
  shell(`benchlock freeze ${PLAN} --out frozen`, cwd);
  time("freeze", `benchlock freeze ${PLAN} --out out/frozen`, { plan: PLAN });
  time(
    "evaluate",
    `benchlock evaluate ${PLAN} --frozen frozen --identity key --ledger ledger --out out/result`,
    { plan: PLAN, frozen: "frozen", identity: readFileSync(join(cwd, "key"), "utf8"), "ledger-file": "ledger" },
    () => cpSync(join(cwd, "unspent"), join(cwd, "ledger")),
  );
}
