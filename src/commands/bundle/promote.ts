import * as z from "zod";
import { readVerifyingKey } from "../../evidence/signing-keys.ts";
import { verifyEvidence } from "../../evidence/verify.ts";
import { facts } from "../../report/model.ts";
import { resolveBundle } from "../../wdl/bundles/resolve.ts";
import { earnedEntry, writeEntry } from "../../wdl/runs/promote.ts";
import { allowlistEntrySchema, loadSettings, SETTINGS_FILE } from "../../wdl/settings.ts";
import { defineCommand, described } from "../define.ts";
import verify from "../evidence/verify.ts";
import { configOption, pathSchema } from "../options.ts";
import { bundleArgument } from "./options.ts";

export default defineCommand({
  summary: "Add a bundle to the allowlist in the settings, from the evidence of a passing test of the same WDL",
  positional: ["bundle"],
  input: z.strictObject({
    bundle: bundleArgument,
    evidence: described(pathSchema, "DIR", "The folder that `wdl test --out` or `draft test` wrote."),
    ...verify.input.pick({ expect: true, key: true }).shape,
    config: configOption,
  }),
  output: z.object({ entry: allowlistEntrySchema, file: z.string() }),
  async run({ bundle: source, evidence: folder, expect, key, config }, host) {
    const settings = loadSettings(config);
    const bundle = resolveBundle(host, settings, source);
    const trusted = key === undefined ? undefined : readVerifyingKey(key);
    const evidence = await verifyEvidence(host, folder, { digest: expect, key: trusted, whole: true });
    const entry = await earnedEntry(host, bundle, evidence);
    const file = settings.file ?? SETTINGS_FILE;
    writeEntry(file, entry);
    return { entry, file };
  },
  view: ({ entry, file }) => ({
    outcome: "pass",
    title: `${entry.bundle} is on the allowlist in ${file}; have the change reviewed`,
    blocks: [
      facts({ "Bundle digest": entry.digest, Evidence: entry.evidence }),
      { kind: "list", title: "The images that its tests ran", items: entry.images },
    ],
  }),
});
