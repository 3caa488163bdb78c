import { invoke, toJson } from "../commands/define.ts";
import { COMMANDS } from "../commands/index.ts";
import { createHost, type Installation, QUIET } from "./host.ts";

/** Runs a command inside another program: it prints nothing, handles no signal, and leaves no thread behind. */
export async function call(
  installation: Installation,
  name: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<object> {
  const load = COMMANDS[name];
  if (!load) throw new Error(`no command is named ${name}`);
  const done = new AbortController();
  const host = createHost(installation, QUIET, AbortSignal.any([done.signal, ...(signal ? [signal] : [])]));
  try {
    // Through JSON, so that the result is exactly what `--json` prints.
    return JSON.parse(JSON.stringify(toJson(await invoke((await load()).default, input, host, String))));
  } finally {
    done.abort();
  }
}
