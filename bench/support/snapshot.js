// The snapshot step of `wdl run` alone, as a process: node snapshot.js FOLDER FILE...
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "../../build/frontends/host.js";
import { locateInputs } from "../../build/wdl/runs/input-files.js";
import { snapshotInputs } from "../../build/wdl/runs/snapshot.js";

const [folder, ...value] = process.argv.slice(2);
const root = join(import.meta.dirname, "..", "..");
const progress = () => ({ advance() {}, done() {} });
const host = createHost({ root, entry: join(root, "dist/benchlock/index.cjs") }, { progress });
const input = { key: "reads", name: "reads", value, shape: { kind: "Array", item: { kind: "File" } } };
const { files } = locateInputs({ file: "inputs.json" }, [input], [process.cwd()]);
mkdirSync(folder);
console.log((await snapshotInputs(host, files, folder)).join("\n"));
