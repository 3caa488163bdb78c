import { join } from "node:path";
import { listFolder } from "../../src/core/tree.ts";
import { makeBundle } from "../../src/wdl/bundles/bundle.ts";
import { writeBundle } from "../../src/wdl/bundles/folder.ts";
import { call } from "./commands.ts";
import { IMAGES } from "./engines.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "./files.ts";

const imageOf = (path) => /docker: "(.*)"/.exec(readText(ROOT, "bundles", path))[1];

/** The starters' images, mapped to those made of this machine's packages. */
export const STARTER_IMAGES = {
  [imageOf("fastq-qc/1.2.0/main.wdl")]: IMAGES.fastqc,
  [imageOf("bam-qc/1.0.0/samtools.wdl")]: IMAGES.samtools,
};

/** Stands in for an ID where no engine is present, and so nothing gets as far as running. */
export const IMAGE = IMAGES.samtools ?? `sha256:${"0".repeat(64)}`;

/** A bundle of one task, which finds its input in `$data` and writes the output `copy`. */
export function shellBundle(command = 'cp "$data" copy', metadata = {}) {
  const wdl = `version 1.1
workflow demo {
  input { Array[File] data  String note = "none" }
  call step { input: data = data }
  output { File copy = step.copy  String echo = note }
}
task step {
  input { Array[File] data }
  command <<<
    data='~{data[0]}'
    ${command}
  >>>
  output { File copy = "copy" }
  runtime { docker: "shell:1" }
}`;
  return makeBundle({ id: "demo", version: "1.0.0", entrypoint: "main.wdl", ...metadata }, [["main.wdl", wdl]]);
}

/** A workspace in which `bundle` is allowlisted. Its commands run on the test's own thread. */
export function workspace({
  bundle = shellBundle(),
  files = {},
  settings = {},
  inputs = { data: ["data/a.txt"] },
} = {}) {
  const cwd = tempFolder({ "data/a.txt": "first\n", "inputs.json": inputs, ...files });
  writeBundle(bundle, join(cwd, "demo"));
  const configure = (changes) =>
    writeFiles(cwd, {
      "benchlock.json": {
        input_roots: ["data"],
        runs_root: "runs",
        allowlist: [{ bundle: bundle.name, digest: bundle.digest, images: [IMAGE] }],
        images: { "shell:1": IMAGE, ...STARTER_IMAGES },
        ...settings,
        ...changes,
      },
    });
  configure();
  const config = join(cwd, "benchlock.json");
  const request = { bundle: join(cwd, "demo"), inputs: join(cwd, "inputs.json"), config };
  const runsRoot = settings.runs_root ?? join(cwd, "runs");
  const ids = () => listFolder(runsRoot).filter((name) => !name.startsWith("."));
  return {
    cwd,
    runsRoot,
    configure,
    ids,
    record: (id = ids()[0]) => readJson(runsRoot, id, "run.json"),
    plan: (input, host) => call("wdl plan", { ...request, ...input }, host),
    run: (approve, input, host) => call("wdl run", { ...request, approve, ...input }, host),
    runs: (name, input, host) => call(`runs ${name}`, { config, ...input }, host),
  };
}
