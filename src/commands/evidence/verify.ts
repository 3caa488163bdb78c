import * as z from "zod";
import type { Host } from "../../core/host.ts";
import { digestSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { isSigned } from "../../evidence/signature.ts";
import { readVerifyingKey } from "../../evidence/signing-keys.ts";
import { type Expectation, evidenceProblems, readEvidence } from "../../evidence/verify.ts";
import { checkVerdict, holdsVerdict } from "../../gate/signed-verdict.ts";
import { facts } from "../../report/model.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";

const outputSchema = z.object({
  status: z.enum(["VERIFIED", "PARTIAL", "FAILED"]),
  whole: z.boolean(),
  signature: z.enum(["absent", "unchecked", "verified"]),
  kind: z.string(),
  run_status: z.string(),
  plan_digest: digestSchema,
  manifest_digest: digestSchema,
  files: z.int(),
  withheld: z.array(z.string()),
});

export default defineCommand({
  summary: "Check an evidence folder or a signed verdict, offline",
  positional: ["dir"],
  input: z.strictObject({
    dir: described(pathSchema, "DIR", "The evidence folder, or the reports of `gate --sign-key`."),
    expect: described(digestSchema.optional(), "DIGEST", "The manifest digest that the run printed."),
    key: described(pathSchema.optional(), "PUBLIC.pem", "Demand a signature by this key: a PEM file or its text."),
    whole: z.boolean().default(false).describe("Fail on a partial copy, from which restricted files were withheld."),
  }),
  output: outputSchema,
  async run({ dir, expect, key, whole }, host) {
    const trusted = key === undefined ? undefined : readVerifyingKey(key);
    return holdsVerdict(dir)
      ? verifyVerdict(host, dir, { digest: expect, key: trusted })
      : verifyFolder(host, dir, { digest: expect, whole, key: trusted });
  },
  view: (result, { expect, key }) => ({
    outcome: ({ VERIFIED: "pass", PARTIAL: "neutral", FAILED: "fail" } as const)[result.status],
    title: titleOf(result),
    blocks: [
      facts({
        [result.kind === "verdict" ? "Verdict" : "Run"]: result.run_status,
        "Plan digest": result.plan_digest,
        "Manifest digest": result.manifest_digest,
        "Expected digest":
          expect ?? (key ? undefined : "not given, so this shows only that the folder agrees with itself"),
        Signature: result.signature === "unchecked" && !key ? "present; give --key to check whose" : result.signature,
      }),
      { kind: "list", title: "Withheld, and so not checked", items: result.withheld },
    ],
  }),
});

async function verifyFolder(host: Host, dir: string, expected: Expectation) {
  const evidence = readEvidence(dir);
  const problems = await evidenceProblems(host, evidence, expected);
  const { manifest } = evidence;
  const withheld = manifest.files.filter(({ disclosure }) => !evidence.whole && disclosure === "restricted");
  return {
    status: problems.length > 0 ? "FAILED" : evidence.whole ? "VERIFIED" : "PARTIAL",
    whole: evidence.whole && problems.length === 0,
    signature: !isSigned(dir) ? "absent" : expected.key && problems.length === 0 ? "verified" : "unchecked",
    kind: manifest.kind,
    run_status: manifest.status,
    plan_digest: manifest.plan_digest,
    manifest_digest: evidence.digest,
    files: manifest.files.length - withheld.length,
    withheld: withheld.map(({ path }) => path),
    problems,
  } as const;
}

async function verifyVerdict(host: Host, dir: string, { digest, key }: Expectation) {
  const found = await checkVerdict(host, dir, digest, key);
  const { plan_digest, manifest_digest, files, problems } = found;
  return {
    status: problems.length > 0 ? "FAILED" : "VERIFIED",
    whole: found.isIntact,
    signature: !found.isSigned ? "absent" : key && found.isIntact ? "verified" : "unchecked",
    kind: "verdict",
    run_status: found.verdict,
    ...{ plan_digest, manifest_digest, files, withheld: [], problems },
  } as const;
}

function titleOf({ status, kind, whole, files, withheld, run_status }: z.output<typeof outputSchema>): string {
  if (kind === "verdict") return whole ? `The signed verdict is intact: ${run_status}` : "The verdict does not verify";
  return {
    VERIFIED: `The evidence is whole and intact: ${plural(files, "file")}`,
    PARTIAL: `The evidence is partial: ${plural(files, "file")} intact, ${withheld.length} withheld`,
    FAILED: "The evidence does not verify",
  }[status];
}
