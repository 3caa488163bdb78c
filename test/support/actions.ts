import { join } from "node:path";
import { execa } from "execa";
import { readText, tempFolder } from "./files.ts";

function readVariables(file) {
  return Object.fromEntries(
    [...readText(file).matchAll(/^(.+?)<<(\S+)\n(.*?)\n\2$/gms)].map(([, name, , value]) => [name, value]),
  );
}

/**
 * Starts an action as the runner does, with its inputs and files in the environment. `finished` gives the step's log,
 * outputs, summary and annotations, and `post()` runs its post step.
 */
export function startAction(name, inputs, { cwd, env = {} }) {
  const temp = tempFolder({ output: "", state: "", summary: "", path: "", env: "" });
  const runner = {
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_REPOSITORY: "lab/pipeline",
    GITHUB_WORKSPACE: cwd,
    GITHUB_EVENT_NAME: "push",
    GITHUB_EVENT_PATH: undefined,
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STATE: join(temp, "state"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    GITHUB_PATH: join(temp, "path"),
    GITHUB_ENV: join(temp, "env"),
    RUNNER_TEMP: temp,
    NODE_EXTRA_CA_CERTS: undefined,
    ...Object.fromEntries(
      Object.entries(inputs).map(([input, value]) => [`INPUT_${input.toUpperCase()}`, String(value)]),
    ),
    ...env,
  };
  const launch = (args, more) =>
    execa(process.execPath, [join(import.meta.dirname, "compiled-action.js"), ...args], {
      cwd,
      env: { ...runner, ...more },
      reject: false,
      all: true,
    });
  const child = launch([name]);
  const finished = child.then(({ exitCode, all: log }) => ({
    exitCode,
    log,
    outputs: readVariables(runner.GITHUB_OUTPUT),
    path: readText(runner.GITHUB_PATH).trim(),
    exported: readVariables(runner.GITHUB_ENV),
    summary: readText(runner.GITHUB_STEP_SUMMARY),
    annotations: log.split("\n").filter((line) => /^::(error|warning)\b/.test(line)),
    codes: [...log.matchAll(/^::error title=(\w+)/gm)].map(([, code]) => code),
  }));
  const post = () => launch([], { STATE_run: readVariables(runner.GITHUB_STATE).run });
  return { child, finished, post, temp };
}

export const runAction = (name, inputs, options) => startAction(name, inputs, options).finished;
