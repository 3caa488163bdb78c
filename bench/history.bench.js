import { createHash } from "node:crypto";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BENCHLOCK, compare, run } from "./support/measure.js";

const RUNS = 1000;
const MANIFEST = "external-validation.manifest.json";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

export default function history(cwd) {
  const benchlock = (...args) => JSON.parse(run([...BENCHLOCK, ...args, "--json"], cwd));
  const read = (path) => readFileSync(join(cwd, path), "utf8");

  // One real run of the example, copied with a date of its own for each hour. Each copy is verified by itself.
  benchlock("init", ".");
  benchlock("execute", "benchlock/plan.json", "--out", "first", "--isolation", "none");
  const [manifest, checksums] = [read(`first/${MANIFEST}`), read("first/SHA256SUMS")];
  const { provenance, plan_digest } = JSON.parse(manifest);
  const { curves, rows, ...scores } = JSON.parse(read("first/scores.json"));
  const { run_id } = JSON.parse(read("first/plan.json"));
  const lines = Array.from({ length: RUNS }, (_, hour) => {
    const started_at = new Date(Date.UTC(2026, 0, 1, hour)).toISOString();
    const dated = manifest.replace(`"started_at":"${provenance.started_at}"`, `"started_at":"${started_at}"`);
    const folder = join(cwd, "runs", String(hour));
    cpSync(join(cwd, "first"), folder, { recursive: true });
    writeFileSync(join(folder, MANIFEST), dated);
    writeFileSync(join(folder, "SHA256SUMS"), checksums.replace(sha256(manifest), sha256(dated)));
    const record = {
      ...{ schema: "benchlock.history.v1", run_id, plan_digest, manifest_digest: `sha256:${sha256(dated)}` },
      ...{ provenance: { ...provenance, started_at }, strata: ["all"] },
      scores: { ...scores, rows: rows.filter(({ stratum }) => stratum === "all") },
    };
    return `${JSON.stringify({ run: record })}\n`;
  });
  writeFileSync(join(cwd, "history.jsonl"), lines.join(""));
  run(
    `git init -q -b benchlock-history; git remote add origin .; git add history.jsonl
    git -c user.name=bench -c user.email=bench@example.invalid commit -qm History`,
    cwd,
  );

  const contenders = Object.entries({
    "evidence folders": ["runs"],
    "a branch": ["--branch", "benchlock-history"],
  }).map(([name, source]) => {
    if (benchlock("history", ...source).runs.length !== RUNS) throw new Error(`The history from ${name} is not whole.`);
    return {
      name: `benchlock history --out, from ${name}`,
      command: [...BENCHLOCK, "history", ...source, "--out", "page"],
      before: () => rmSync(join(cwd, "page"), { recursive: true, force: true }),
    };
  });
  const peer = "for run in runs/*; do (cd $run && sha256sum --quiet -c SHA256SUMS); done";
  compare(
    `A history of 1,000 runs, each with ${rows.length} rows`,
    [...contenders, { name: "sha256sum -c alone", command: peer }],
    {
      cwd,
      target: "under 2 s",
    },
  );
}
