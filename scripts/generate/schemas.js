import * as z from "zod";

/** Each published schema's name, and the module and export that it comes from. */
export const SCHEMAS = {
  plan: ["comparison/plan/schema", "planSchema"],
  manifest: ["evidence/manifest", "manifestSchema"],
  settings: ["wdl/settings", "settingsSchema"],
  bundle: ["wdl/bundles/manifest", "bundleManifestSchema"],
  "wdl-plan": ["wdl/runs/plan-schema", "runPlanSchema"],
  "wdl-result": ["wdl/runs/result", "resultSchema"],
  run: ["wdl/runs/record", "runRecordSchema"],
  fixture: ["wdl/fixtures/schema", "fixtureSchema"],
  "fixture-lock": ["wdl/fixtures/schema", "lockSchema"],
  graph: ["wdl/source/graph/schema", "graphSchema"],
};

export async function jsonSchema(name) {
  const [module, exported] = SCHEMAS[name];
  const schema = (await import(`../../build/${module}.js`))[exported];
  return { title: `benchlock ${name}`, ...z.toJSONSchema(schema, { io: "input" }) };
}

export async function schemaFiles() {
  const files = Object.keys(SCHEMAS).map(async (name) => [
    `schemas/${name}.schema.json`,
    `${JSON.stringify(await jsonSchema(name), null, 2)}\n`,
  ]);
  return Object.fromEntries(await Promise.all(files));
}
