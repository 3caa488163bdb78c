import { existsSync } from "node:fs";
import { formatDocument, readDocument, rewriteDocument } from "../../core/document.ts";
import { writeNew } from "../../core/files.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { compareText, plural } from "../../core/text.ts";
import type { Evidence } from "../../evidence/verify.ts";
import { entriesNamed } from "../bundles/allowlist.ts";
import type { Bundle } from "../bundles/bundle.ts";
import { type CaseRecord, suiteSchema } from "../fixtures/testing/schema.ts";
import { type AllowlistEntry, settingsSchema } from "../settings.ts";
import { withMiniwdl } from "../source/bridge/miniwdl.ts";
import { describeSource } from "../source/describe.ts";
import { bundleSource } from "../source/source.ts";
import { problem } from "./codes.ts";

/** The entry that verified evidence earns a bundle. It lists the images that the passing tests really ran. */
export async function earnedEntry(host: Host, bundle: Bundle, evidence: Evidence): Promise<AllowlistEntry> {
  const { name, digest } = bundle;
  const refuse = (message: string, hint: string) =>
    fail(problem("promotion_unproven", message, { file: evidence.root, hint }));
  const suite = evidence.manifest.kind === "wdl-test" ? suiteSchema.safeParse(evidence.manifest).data : undefined;
  if (!suite)
    return refuse(
      "This is not the evidence of a fixture test.",
      "Name the folder that `wdl test` or `draft test` wrote.",
    );
  if (suite.status !== "PASSED") refuse(`The tests' status is ${suite.status}.`, "Run them again, without --update.");
  if (!suite.os_sandbox_established)
    refuse("The tests ran without a proven sandbox.", "Run them under Docker or Podman.");
  if (suite.left_out)
    refuse(`The test left out ${plural(suite.left_out, "case")}.`, "Run it without --filter, --shard and --changed.");
  const cases = (await casesOn(host, bundle, suite.cases)).filter(({ status }) => status === "passed");
  if (cases.length === 0)
    refuse(`No case tested the WDL of ${name}, with its imports, as it is now.`, "Test it again.");
  const whole = cases.filter((it) => it.target.kind === "workflow" && !it.expects_failure && it.assertions.length > 0);
  if (whole.length === 0)
    refuse(`No case ran the whole of ${name} to its end and asserted an output.`, "Add a fixture that does.");
  if (whole.every(({ unnamed_indexes }) => unnamed_indexes))
    refuse(
      `The tasks of ${name} were tested with an index that no input names, which a real run would not have.`,
      "Make the index an input, or remove it from the fixture.",
    );
  const images = new Set(cases.flatMap(({ tasks }) => tasks.map((task) => task.resolved_image)));
  if (images.has(null))
    refuse("A task ran on the host's own tools.", "Give it an image, and test under Docker or Podman.");
  return { bundle: name, digest, images: ([...images] as string[]).sort(compareText), evidence: evidence.digest };
}

/** The cases that ran the bundle, or its very WDL from a file, a draft or another bundle. */
async function casesOn(host: Host, bundle: Bundle, cases: CaseRecord[]): Promise<CaseRecord[]> {
  const named = (it: CaseRecord) => it.bundle?.digest === bundle.digest;
  if (cases.every((it) => named(it) || !it.tree_digest)) return cases.filter(named);
  const { treeDigest } = await withMiniwdl(host, (miniwdl) => describeSource(miniwdl, bundleSource(bundle)));
  return cases.filter((it) => it.tree_digest === treeDigest);
}

/** Puts an entry in the settings file, in place of an earlier one for the same bundle. Nothing else there changes. */
export function writeEntry(file: string, entry: AllowlistEntry): void {
  const document = existsSync(file) ? readDocument(file, settingsSchema) : undefined;
  const allowlist = document?.value.allowlist ?? [];
  const rival = entriesNamed({ allowlist }, entry.bundle).find(({ digest }) => digest !== entry.digest);
  if (rival) {
    const details = { file, hint: "Give the changed bundle a new version." };
    fail(problem("promotion_conflict", `${entry.bundle} is already allowed with the digest ${rival.digest}.`, details));
  }
  const index = allowlist.findIndex(({ bundle }) => bundle === entry.bundle);
  const changed = { allowlist: index < 0 ? [...allowlist, entry] : allowlist.with(index, entry) };
  if (document) rewriteDocument(document, { ...(document.written as object), ...changed });
  else writeNew(file, formatDocument(changed));
}
