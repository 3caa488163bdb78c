import * as z from "zod";
import { digestSchema } from "../../core/schemas.ts";
import { plural } from "../../core/text.ts";
import { isSigned } from "../../evidence/signature.ts";
import { readVerifyingKey } from "../../evidence/signing-keys.ts";
import { evidenceProblems, readEvidence } from "../../evidence/verify.ts";
import { facts } from "../../report/model.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema } from "../options.ts";

export default defineCommand({
  summary: "Check an evidence folder, offline",
  positional: ["dir"],
  input: z.strictObject({
    dir: described(pathSchema, "DIR", "The evidence folder."),
    expect: described(digestSchema.optional(), "DIGEST", "The manifest digest that the run printed."),
    key: described(pathSchema.optional(), "PUBLIC.pem", "Demand a signature by this key: a PEM file or its text."),
    whole: z.boolean().default(false).describe("Fail on a partial copy, from which restricted files were withheld."),
  }),
  output: z.object({
    status: z.enum(["VERIFIED", "PARTIAL", "FAILED"]),
    whole: z.boolean(),
    signature: z.enum(["absent", "unchecked", "verified"]),
    kind: z.string(),
    run_status: z.string(),
    plan_digest: digestSchema,
    manifest_digest: digestSchema,
    files: z.int(),
    withheld: z.array(z.string()),
  }),
  async run({ dir, expect, key, whole }, host) {
    const trusted = key === undefined ? undefined : readVerifyingKey(key);
    const evidence = readEvidence(dir);
    const problems = await evidenceProblems(host, evidence, { digest: expect, whole, key: trusted });
    const { manifest } = evidence;
    const withheld = manifest.files.filter(({ disclosure }) => !evidence.whole && disclosure === "restricted");
    return {
      status: problems.length > 0 ? "FAILED" : evidence.whole ? "VERIFIED" : "PARTIAL",
      whole: evidence.whole && problems.length === 0,
      signature: !isSigned(dir) ? "absent" : trusted && problems.length === 0 ? "verified" : "unchecked",
      kind: manifest.kind,
      run_status: manifest.status,
      plan_digest: manifest.plan_digest,
      manifest_digest: evidence.digest,
      files: manifest.files.length - withheld.length,
      withheld: withheld.map(({ path }) => path),
      problems,
    } as const;
  },
  view: (result, { expect, key }) => ({
    outcome: ({ VERIFIED: "pass", PARTIAL: "neutral", FAILED: "fail" } as const)[result.status],
    title: {
      VERIFIED: `The evidence is whole and intact: ${plural(result.files, "file")}`,
      PARTIAL: `The evidence is partial: ${plural(result.files, "file")} intact, ${result.withheld.length} withheld`,
      FAILED: "The evidence does not verify",
    }[result.status],
    blocks: [
      facts({
        Run: result.run_status,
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
