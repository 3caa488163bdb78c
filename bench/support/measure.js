import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The argv that starts the bundled CLI. */
export const BENCHLOCK = [process.execPath, join(import.meta.dirname, "..", "..", "bin", "benchlock.js")];

/** The argv that starts a bundled action with these inputs, as a runner does. */
export function action(name, inputs, env = {}) {
  const given = Object.entries(inputs).map(([input, value]) => [`INPUT_${input.toUpperCase()}`, value]);
  const variables = [...given, ...Object.entries(env)].map((pair) => pair.join("="));
  const entry = join(import.meta.dirname, "..", "..", "actions", name === "benchlock" ? "" : name, "main.cjs");
  return ["env", ...variables, process.execPath, entry];
}

/** Runs an argv, or a text through bash, which must succeed. Returns its standard output. */
export function run(command, cwd) {
  const [program, ...args] = argvOf(command);
  const { status, error, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(`${[command].flat().join(" ")}: ${error?.message ?? stderr + stdout}`);
  return stdout;
}

/** Peers that no registry serves are measured only where they have been put on PATH. */
export function onPath(program) {
  return spawnSync("bash", ["-c", 'command -v "$0"', program]).status === 0;
}

function argvOf(command) {
  return typeof command === "string" ? ["bash", "-eo", "pipefail", "-c", command] : command;
}

/**
 * Times whole processes side by side, taking turns, and prints each median with its ratio to the first contender's.
 * A contender is `{ name, command, before?, once? }`. An untimed first round warms the caches and measures peak memory.
 * One that takes minutes can run just `once`, after those before it have warmed the caches.
 */
export function compare(title, contenders, { cwd, rounds = 5, target }) {
  const results = contenders.map(({ name, command, before, once }) => {
    before?.();
    const report = join(cwd, ".peak-memory");
    const started = performance.now();
    run(["/usr/bin/time", "-f", "%M", "-o", report, ...argvOf(command)], cwd);
    return {
      name,
      peakMB: (Number(readFileSync(report, "utf8")) * 1024) / 1e6,
      times: once ? [(performance.now() - started) / 1000] : [],
    };
  });
  for (let round = 0; round < rounds; round++) {
    for (const [index, { command, before, once }] of contenders.entries()) {
      if (once) continue;
      before?.();
      const started = performance.now();
      run(command, cwd);
      results[index].times.push((performance.now() - started) / 1000);
    }
  }
  const median = ({ times }) => times.toSorted((a, b) => a - b)[times.length >> 1];
  console.log(`\n${title}${target ? `\n  target: ${target}` : ""}`);
  for (const result of results) {
    const figures = [
      `${median(result).toFixed(3)} s`,
      `${(median(result) / median(results[0])).toFixed(2)}x`,
      `${result.peakMB.toFixed(0)} MB`,
    ];
    console.log(`  ${figures.map((figure) => figure.padStart(9)).join("")}  ${result.name}`);
  }
}
