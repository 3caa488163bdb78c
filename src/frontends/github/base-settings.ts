import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { digestOf, sha256 } from "../../core/digest.ts";
import { decodeText } from "../../core/files.ts";
import { acceptHint } from "../../gate/review/pull-request.ts";
import { parseSettings, SETTINGS_FILE } from "../../wdl/settings.ts";
import { openCheckout } from "./checkout.ts";
import { problem } from "./codes.ts";
import type { Job } from "./define.ts";
import type { ReviewInputs } from "./review-inputs.ts";

/**
 * The settings file that an action uses. A pull request that changes the settings runs under the base commit's, or under
 * the defaults where that has none, until a maintainer accepts the change.
 */
export async function settingsFile(
  job: Job,
  { config, ...inputs }: ReviewInputs & { config?: string },
): Promise<string | undefined> {
  const file = config ?? SETTINGS_FILE;
  const checkout = await openCheckout(job.host, dirname(file), inputs);
  if (!checkout) return config;
  const { repository, commit, accepted } = checkout;
  const base = await repository.read(commit, repository.pathOf(file));
  const proposed = existsSync(file) ? readFileSync(file) : undefined;
  const hashes = [base, proposed].map((bytes) => (bytes ? sha256(bytes) : null));
  const digest = digestOf({ settings: hashes });
  if (hashes[0] === hashes[1] || accepted.includes(digest)) return config;
  const message = "This pull request changes the settings, so those of its base commit apply.";
  job.warn(problem("settings_from_base", message, { file, hint: acceptHint(digest) }));
  const copy = job.tempPath(SETTINGS_FILE);
  // Parsing makes its paths absolute, so that the copy means the same from another folder.
  const settings = parseSettings(base ? decodeText(base, file) : "{}", file);
  writeFileSync(copy, JSON.stringify({ ...settings, file: undefined }));
  return copy;
}
