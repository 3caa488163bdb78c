import { basename, dirname, relative, resolve } from "node:path";
import { canonicalPath } from "../../core/paths.ts";
import { own } from "../../core/text.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import type { Description } from "../../wdl/source/describe.ts";
import { type MappedFile, mappedAmong } from "../../wdl/source/urls.ts";
import { hostPath, requiredPath } from "../inputs/locations.ts";
import type { Fill } from "../pin-discovery.ts";
import { isSlot } from "../plan/tool-schema.ts";
import type { PlanWorkflow } from "../plan/workflows.ts";
import { describeWorkflow, openSource, type Reader } from "./source.ts";

/** Writes down what each workflow needs besides its entry: its imports or its bundle's digest, and the copies of its URLs. */
export function pinWorkflows(
  { host, plan, locations }: Pick<Reader, "host" | "plan" | "locations">,
  workflows: readonly PlanWorkflow[],
  fill: Fill,
): Promise<void> {
  const settings = loadSettings(locations.config);
  return withMiniwdl(host, async (miniwdl) => {
    const reader = { host, plan, locations, settings, miniwdl };
    for (const workflow of workflows) {
      const source = openSource(reader, workflow);
      const description = await describeWorkflow(reader, workflow, source, Object.keys(settings.files));
      const pin = workflow.fields.source;
      if ("bundle" in pin) fill([...workflow.at, "source", "digest"], source.bundle?.digest, Boolean);
      else listImports(reader, workflow, description, fill);
      for (const file of mappedAmong(settings.files, description.mapped)) bindUrl(reader, workflow, file, fill);
    }
  });
}

/** They are hashed with the plan's other files. */
function listImports({ plan, locations }: Reader, { fields, at }: PlanWorkflow, { files }: Description, fill: Fill) {
  const { source } = fields;
  if ("bundle" in source || isSlot(source)) return;
  const base = requiredPath(plan.file, locations, { ...source, path: "." });
  const imports = files.slice(1).map(({ file }) => {
    const listed = source.imports?.find(({ path }) => resolve(base, path) === resolve(file));
    return listed ?? { path: relative(base, file) };
  });
  if (imports.length > 0 || source.imports) fill([...at, "source", "imports"], imports);
}

/** A URL's copy becomes an input like any other, so the plan's digest, the truth's rules and the review all cover it. */
function bindUrl(
  { plan, locations }: Reader,
  { id: comparator, at }: PlanWorkflow,
  { url, path, sha256 }: MappedFile,
  fill: Fill,
) {
  const { inputs, comparators } = plan.value;
  // As written, since a sample's view has other names for the inputs.
  const declared = comparators.find(({ id }) => id === comparator);
  const bound = declared && "workflow" in declared ? declared.workflow.files : undefined;
  if (own(bound, url)) return;
  const isCopy = ([, input]: [string, (typeof inputs)[string]]) =>
    input.sha256 === sha256 || canonicalPath(hostPath(plan.file, locations, input) ?? "") === canonicalPath(path);
  const id = Object.entries(inputs).find(isCopy)?.[0] ?? freeName(basename(path), inputs);
  if (!own(inputs, id)) fill(["inputs", id], { path: relative(dirname(plan.file), path), sha256 });
  fill([...at, "files"], { ...bound, [url]: `\${input:${id}}` });
}

function freeName(file: string, taken: object): string {
  const stem = (file.match(/[A-Za-z0-9]+/g) ?? ["file"]).join("_").slice(0, 90);
  let name = stem;
  for (let count = 2; Object.hasOwn(taken, name); count++) name = `${stem}_${count}`;
  return name;
}
