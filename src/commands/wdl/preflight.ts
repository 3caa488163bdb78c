import * as z from "zod";
import { digestSchema } from "../../core/schemas.ts";
import { own } from "../../core/text.ts";
import { facts } from "../../report/model.ts";
import { table } from "../../report/table.ts";
import { allowlistEntry } from "../../wdl/bundles/allowlist.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { describeSource } from "../../wdl/source/describe.ts";
import { bindInputs, readInputs } from "../../wdl/source/inputs.ts";
import { resolveSource } from "../../wdl/source/source.ts";
import { inputsOption } from "../bundle/options.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";
import { loadingOptions, loadingSettings } from "./options.ts";

const declaredSchema = z.object({ name: z.string(), type: z.string() });

export default defineCommand({
  summary: "Hold inputs against a workflow's declarations; no input file is opened and nothing runs",
  positional: ["bundle"],
  input: z.strictObject({
    bundle: described(pathSchema, "BUNDLE", "A bundle's folder, its `id@version` or a `.wdl` file."),
    inputs: inputsOption,
    ...loadingOptions,
  }),
  output: z.object({
    execution_ready: z.literal(false).describe("Always false: only `wdl plan` looks at the files and the machine."),
    workflow: z.string(),
    bundle: z.string().optional(),
    bundle_digest: digestSchema.optional(),
    allowlisted: z.boolean(),
    inputs: z.array(
      declaredSchema.extend({ required: z.boolean(), default: z.string().nullable(), given: z.boolean() }),
    ),
    outputs: z.array(declaredSchema),
    images: z.array(z.object({ task: z.string(), image: z.string().nullable(), mapped_to: z.string().optional() })),
  }),
  async run(input, host) {
    const settings = loadingSettings(input);
    const source = resolveSource(host, settings, input.bundle);
    const given = readInputs(input.inputs);
    const description = await withMiniwdl(host, (miniwdl) =>
      describeSource(miniwdl, source, { inputs: given.value, mapped: Object.keys(settings.files) }),
    );
    const { bound, problems } = bindInputs(given, description);
    return {
      execution_ready: false as const,
      workflow: description.name,
      bundle: source.bundle?.name,
      bundle_digest: source.bundle?.digest,
      allowlisted: Boolean(source.bundle && allowlistEntry(settings, source.bundle)),
      inputs: description.inputs.map(({ shape, description, ...declared }) => ({
        ...declared,
        given: bound.some(({ name }) => name === declared.name),
      })),
      outputs: description.outputs.map(({ name, type }) => ({ name, type })),
      images: description.images.map(({ task, known, image: named }) => {
        const image = named ?? (known ? settings.default_image : undefined) ?? null;
        return { task, image, mapped_to: own(settings.images, image ?? "") };
      }),
      problems,
    };
  },
  view: ({ workflow, bundle, bundle_digest, allowlisted, inputs, images, problems = [] }) => ({
    outcome: problems.length > 0 ? "fail" : "pass",
    title: `The inputs ${problems.length > 0 ? "do not fit" : "fit"} the declarations of ${workflow}`,
    blocks: [
      facts({
        Bundle: bundle,
        "Bundle digest": bundle_digest,
        Allowlisted: allowlisted ? "yes" : "no",
        "Ready to run": "not shown here: `benchlock wdl plan` checks the files and the machine",
      }),
      table(
        "",
        inputs.filter(({ name, given, required }) => given || required || !name.includes(".")),
        {
          Input: (it) => it.name,
          Type: (it) => it.type,
          Value: (it) => (it.given ? "given" : it.required ? "missing" : (it.default ?? "not set")),
        },
      ),
      table("", images, { Task: (it) => it.task, Image: (it) => it.mapped_to ?? it.image ?? "not known before a run" }),
    ],
  }),
});
