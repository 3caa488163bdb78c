import { resolve } from "node:path";
import * as z from "zod";
import { loadSettings, type Settings } from "../../wdl/settings.ts";
import { described } from "../define.ts";
import { configOption, pathSchema } from "../options.ts";

/** Taken by whatever loads plain WDL files, under miniwdl's own names. A bundle says these things itself. */
export const loadingOptions = {
  path: described(z.array(pathSchema).default([]), "DIR", "A folder to look in for imports. It can be repeated."),
  no_quant_check: z.boolean().default(false).describe("Accept older code that is loose with `?` and `+` types."),
  config: configOption,
};

/** The operator's settings, with those options applied. */
export function loadingSettings(input: { path: string[]; no_quant_check: boolean; config?: string }): Settings {
  const settings = loadSettings(input.config);
  return {
    ...settings,
    import_paths: [...settings.import_paths, ...input.path.map((folder) => resolve(folder))],
    quant_check: settings.quant_check && !input.no_quant_check,
  };
}

/** Taken by whatever picks fixtures. */
export const selectionOptions = {
  filter: described(
    z.array(z.string().min(1)).default([]),
    "PATTERN",
    "Take only fixtures whose ID or tag matches; `*` is any text. It can be repeated.",
  ),
  shard: described(z.string().optional(), "I/N", "Take the I-th of every N cases."),
};
