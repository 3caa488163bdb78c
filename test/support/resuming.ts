import { makeBundle } from "../../src/wdl/bundles/bundle.ts";
import { workspace } from "./runs.ts";

export const UUID = "cat /proc/sys/kernel/random/uuid";

export const bundleOf = (wdl) =>
  makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl" }, [["main.wdl", wdl]]);

/** A scatter whose tasks write something new each time that they run, and a merge that first runs the input `first`. */
export const SCATTER = `version 1.1
workflow demo {
  input { Array[File] data  String first = "true" }
  scatter (file in data) { call stamp { input: file } }
  call merge { input: parts = stamp.part, first }
  output { File all = merge.all  Array[String] stamps = stamp.id }
}
task stamp {
  input { File file }
  command <<< cat '~{file}' > part.txt; ${UUID} | tee -a part.txt; echo litter > litter >>>
  output { File part = "part.txt"  String id = read_string(stdout()) }
  runtime { docker: "shell:1" }
}
task merge {
  input { Array[File] parts  String first }
  command <<< echo merging >&2; ~{first}; xargs cat < ~{write_lines(parts)} > all.txt >>>
  output { File all = "all.txt" }
  runtime { docker: "shell:1" }
}`;

export const DATA = ["data/a.txt", "data/b.txt"];

export function resumable({ wdl = SCATTER, inputs = { data: DATA }, files = {}, settings = {} } = {}) {
  const site = workspace({ bundle: bundleOf(wdl), inputs, settings, files: { "data/b.txt": "second\n", ...files } });
  /** Plans and runs the inputs as they now are. */
  async function go(input = {}, host = undefined) {
    const result = await site.run((await site.plan()).json.plan_digest, input, host);
    return { ...result, id: result.json.id, reused: reusedCalls(result.json) };
  }
  return { ...site, go };
}

export const reusedCalls = ({ tasks = [] }) => tasks.filter(({ reused }) => reused).map(({ call }) => call);
