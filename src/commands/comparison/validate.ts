import { join } from "node:path";
import * as z from "zod";
import { problem } from "../../comparison/codes.ts";
import { type PlanDocument, readPlan } from "../../comparison/plan/read.ts";
import { MODES } from "../../comparison/run/claims.ts";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { failIfAny, gather, type Problem } from "../../core/problems.ts";
import { digestSchema } from "../../core/schemas.ts";
import { plural, quote } from "../../core/text.ts";
import { numeric, table } from "../../report/table.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema, signKeyOption } from "../options.ts";

export default defineCommand({
  summary: "Check plans' syntax and protocol, with no data file or tool",
  positional: ["plan"],
  input: z.strictObject({
    plan: described(z.array(pathSchema).min(1), "PLAN...", "The plan files."),
    out: described(
      pathSchema.optional(),
      "DIR",
      "Also write evidence here; for several plans, a folder for each run_id.",
    ),
    sign_key: signKeyOption,
  }),
  output: z.object({
    status: z.string(),
    plan_digest: digestSchema.optional().describe("Set for a single valid plan."),
    manifest_digest: digestSchema.optional().describe("Set for a single valid plan with `out`."),
    plans: z.array(
      z.object({
        plan: z.string(),
        run_id: z.string(),
        plan_digest: digestSchema,
        comparators: z.array(z.string()),
        samples: z.array(z.string()).optional(),
      }),
    ),
  }),
  async run({ plan: files, out, sign_key }, host) {
    const problems: Problem[] = [];
    const plans = [...new Set(files)].flatMap((file) => {
      try {
        return [readPlan(file)];
      } catch (error) {
        for (const found of problemsOf(error)) problems.push(found);
        return [];
      }
    });
    const manifests = out && problems.length === 0 ? await record(host, plans, out, sign_key) : [];
    return {
      status: MODES.protocol_only[problems.length === 0 ? "passed" : "failed"],
      ...(files.length === 1 && { plan_digest: plans[0]?.digest, manifest_digest: manifests[0] }),
      plans: plans.map(({ file, value, digest }) => ({
        plan: file,
        run_id: value.run_id,
        plan_digest: digest,
        comparators: value.comparators.map(({ id }) => id),
        samples: value.samples?.map(({ id }) => id),
      })),
      problems,
      warnings: plans.flatMap(({ warnings }) => warnings),
    };
  },
  view({ plans, problems = [] }) {
    const valid = `${plural(plans.length, "plan is", "plans are")} valid`;
    return {
      outcome: problems.length > 0 ? "fail" : "pass",
      title:
        problems.length > 0
          ? `Found ${plural(problems.length, "problem")}${plans.length > 0 ? `; ${valid}` : ""}`
          : valid,
      blocks: [
        table("", plans, {
          Plan: (it) => it.plan,
          Comparators: numeric((it) => it.comparators.length),
          "Plan digest": (it) => it.plan_digest,
        }),
      ],
    };
  },
});

async function record(host: Host, plans: readonly PlanDocument[], out: string, sign_key?: string) {
  const twins = plans.filter(
    (plan, index) => plans.findIndex(({ value }) => value.run_id === plan.value.run_id) < index,
  );
  failIfAny(
    twins.map(({ value, locate }) =>
      problem("id_duplicate", `Two plans have the run_id ${quote(value.run_id)}.`, locate(["run_id"])),
    ),
  );
  const [{ recordProtocol }, { requireEmptyFolder }] = await Promise.all([
    import("../../comparison/protocol.ts"),
    import("../../core/tree.ts"),
  ]);
  requireEmptyFolder(out);
  const runs = await gather(
    plans.map((plan) =>
      recordProtocol(host, plan, { out: plans.length > 1 ? join(out, plan.value.run_id) : out, sign_key }),
    ),
  );
  failIfAny(runs.flatMap(({ problems }) => problems));
  return runs.map(({ evidence }) => evidence.digest);
}
