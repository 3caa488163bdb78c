import { groupsOf } from "../../core/groups.ts";
import { formatPath } from "../../core/json.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { own, quote, some } from "../../core/text.ts";
import { type Isolation, runsImages } from "../../isolation/drivers/names.ts";
import { type BoundImages, bindImages } from "../../wdl/engine/images.ts";
import { RUN_BUDGETS } from "../../wdl/runs/plan.ts";
import { type Budgets, loadSettings } from "../../wdl/settings.ts";
import type { Runner } from "../../wdl/source/bridge/installation.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import type { Description, Shape } from "../../wdl/source/describe.ts";
import { bindInputs } from "../../wdl/source/inputs.ts";
import type { WdlSource } from "../../wdl/source/source.ts";
import { isUrl, quoteUrl } from "../../wdl/source/urls.ts";
import { problem } from "../codes.ts";
import type { PlanDocument } from "../plan/read.ts";
import type { PlanWorkflow } from "../plan/workflows.ts";
import { describeWorkflow, MARK, markedInputs, openSource, type Reader, sourceProblems } from "./source.ts";

/** A workflow whose text is the pinned one, whose inputs and callset fit it, and whose images are bound. */
export interface LoadedWorkflow {
  planned: PlanWorkflow;
  source: WdlSource;
  description: Description;
  /** The outputs that form the callset, as the WDL names them. */
  callset: string[];
  images: BoundImages;
  budgets: Budgets;
  runner: Runner;
}

/** Checks workflows as far as can be done without their data. The sandbox cannot be chosen before their images are known. */
export function loadWorkflows(
  { host, plan, locations }: Pick<Reader, "host" | "plan" | "locations">,
  workflows: readonly PlanWorkflow[],
  isolation: Isolation,
): Promise<LoadedWorkflow[]> {
  const settings = loadSettings(locations.config);
  return withMiniwdl(host, async (miniwdl) => {
    const reader = { host, plan, locations, settings, miniwdl };
    // Every sample gets the one reading of the text.
    const loading = groupsOf(workflows, ({ at }) => at).map(async (samples) => {
      const source = openSource(reader, samples[0]);
      return gather(samples.map((workflow) => load(reader, workflow, source, isolation)));
    });
    return (await gather(loading)).flat();
  });
}

async function load(reader: Reader, planned: PlanWorkflow, source: WdlSource, isolation: Isolation) {
  const { plan, settings, miniwdl } = reader;
  const [description, runner] = await gather([
    describeWorkflow(reader, planned, source, Object.keys(planned.fields.files ?? {})),
    miniwdl.runner(),
  ]);
  failIfAny(sourceProblems(reader, planned, source, description));
  // Choosing an isolation that has no images is choosing the host's tools.
  const { images, problems } = bindImages(description.images, settings, { host: !runsImages(isolation) });
  const callset = [...new Set([planned.fields.callset].flat().map((name) => outputName(description, name)))];
  failIfAny([
    ...inputProblems(plan, planned, description),
    ...callsetProblems(plan, planned, description, callset),
    ...problems.map((it) => ({ ...it, ...plan.locate([...planned.at, "source"]) })),
  ]);
  return { planned, source, description, callset, images, runner, budgets: { ...RUN_BUDGETS, ...settings.budgets } };
}

const URL_HINT = "List a copy under `files` in benchlock.json, and run `benchlock pin` on the plan, with its --slot.";

/** The inputs fit their declarations, every file among them is one of the plan's, and each of those is given as a file. */
function inputProblems(plan: PlanDocument, workflow: PlanWorkflow, description: Description): Problem[] {
  const locate: PlanDocument["locate"] = (at, part) => plan.locate([...workflow.at, "inputs", ...at], part);
  const { problems } = bindInputs({ ...plan, value: markedInputs(workflow), locate }, description);
  const given = description.given.filter(({ error }) => error === undefined);
  const foreign = given.flatMap(({ key, paths }) =>
    paths
      .filter(({ path, folder }) => folder || !(path.startsWith(MARK) || own(workflow.fields.files, path)))
      .map(({ path, folder }) => {
        const what = folder ? "a folder" : quoteUrl(path);
        const hint = isUrl(path) ? URL_HINT : "Add each file to `inputs`, pin it, and name it as ${input:ID}.";
        const message = `${key} names ${what}, and a workflow reads only files that the plan pins.`;
        return problem("workflow_input_unpinned", message, { ...locate([key]), hint });
      }),
  );
  const asText = workflow.words.flatMap(({ at, field, key, text, files: [file] }) => {
    const paths = field === "inputs" && given.find((it) => it.key === key)?.paths;
    if (!file || !paths || paths.some(({ path }) => path === `${MARK}${file.input}/${file.name}`)) return [];
    const message = `${formatPath(at)} is not declared as a File, so no task would see ${quote(text)}.`;
    return [problem("workflow_input_unpinned", message, plan.locate(at))];
  });
  return [
    ...problems.map((it) => (it.code === "wdl_file_url" ? { ...it, hint: URL_HINT } : it)),
    ...foreign,
    ...asText,
  ];
}

/** An output may be written with or without its workflow's name. */
function outputName({ name: workflow, outputs }: Description, written: string): string {
  return outputs.find(({ name }) => `${workflow}.${name}` === written)?.name ?? written;
}

function callsetProblems(plan: PlanDocument, { at }: PlanWorkflow, description: Description, names: string[]) {
  const isFiles = (shape: Shape): boolean => shape.kind === "File" || (shape.kind === "Array" && isFiles(shape.item));
  const candidates = description.outputs.filter(({ shape }) => isFiles(shape)).map(({ name }) => name);
  const details = {
    ...plan.locate([...at, "callset"]),
    hint: `Those that are files are ${some(candidates, 12) || "none"}.`,
  };
  return names
    .filter((name) => !candidates.includes(name))
    .map((name) =>
      problem("output_role_unknown", `${description.name} has no output ${quote(name)} that is a file.`, details),
    );
}
