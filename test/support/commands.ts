import { invoke, toJson } from "../../src/commands/define.ts";
import { COMMANDS } from "../../src/commands/index.ts";
import { testHost } from "./host.ts";

/** Runs a command on the test's own thread. `codes` lists the problems' codes. */
export async function call(name, input, host = testHost()) {
  const result = await invoke((await COMMANDS[name]()).default, input, host, String);
  return { ...result, json: toJson(result), codes: result.problems.map(({ code }) => code) };
}
