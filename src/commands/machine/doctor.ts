import * as z from "zod";
import { problemsOf } from "../../core/errors.ts";
import type { Host } from "../../core/host.ts";
import { type Problem, publish } from "../../core/problems.ts";
import { problemSchema } from "../../core/schemas.ts";
import { trySandbox } from "../../execution/trial.ts";
import { CONTROLS } from "../../isolation/driver.ts";
import { isLack } from "../../isolation/drivers/choose.ts";
import { candidatesFor, DRIVERS } from "../../isolation/drivers/names.ts";
import { REMEDIES } from "../../isolation/profile.ts";
import { isolationSchema } from "../../isolation/spec.ts";
import { facts } from "../../report/model.ts";
import { table } from "../../report/table.ts";
import { loadSettings } from "../../wdl/settings.ts";
import { withMiniwdl } from "../../wdl/source/bridge/miniwdl.ts";
import { defineCommand } from "../define.ts";
import { configOption, sandboxOptions } from "../options.ts";

const partSchema = z.object({ usable: z.boolean(), version: z.string().nullable(), problems: z.array(problemSchema) });
const driverSchema = partSchema.extend({
  driver: z.enum(DRIVERS),
  ...isolationSchema.pick({ controls: true, probes: true, nodes: true }).shape,
});

export default defineCommand({
  summary: "Show what this machine can enforce, and how to mend what it cannot",
  input: z.strictObject({ ...sandboxOptions, config: configOption }),
  output: z.object({
    chosen: z.enum(DRIVERS).nullable().describe("The driver that a run with these options would use."),
    drivers: z.array(driverSchema),
    miniwdl: partSchema,
    remedies: z.array(z.string()).describe("How to get the controls that the chosen driver lacks."),
  }),
  async run({ isolation, config, ...choice }, host) {
    const slurmSettings = () => loadSettings(config).slurm;
    const [miniwdl, ...found] = await Promise.all([
      tryMiniwdl(host),
      ...candidatesFor(isolation).map((name) => trySandbox(host, { ...choice, isolation: name, slurmSettings })),
    ]);
    // As in a run, `auto` passes over a driver that is absent, but not one whose probes fail.
    const first = found.find(({ problems }) => problems.length === 0 || !problems.every(isLack));
    const chosen = first?.isolation;
    const absent = CONTROLS.filter((control) => chosen?.controls[control] === "absent");
    return {
      chosen: chosen?.driver ?? null,
      drivers: found.map(({ driver, isolation, problems }) => ({
        driver,
        usable: isolation !== undefined,
        version: isolation?.version ?? null,
        controls: isolation?.controls ?? {},
        probes: isolation?.probes ?? [],
        nodes: isolation?.nodes,
        problems: published(problems),
      })),
      miniwdl,
      remedies: absent.flatMap((control) => (REMEDIES[control] ? [`${control}: ${REMEDIES[control]}`] : [])),
      problems: first?.problems ?? found.flatMap(({ problems }) => problems),
    };
  },
  view({ chosen, drivers, miniwdl, remedies }) {
    const usable = drivers.filter((it) => it.usable);
    const state = ({ version, problems }: z.output<typeof partSchema>, works: string) =>
      problems.map(({ message, hint }) => `${message} ${hint ?? ""}`.trim()).join(" ") ||
      `${version ?? "no sandbox"}${works}`;
    const passed = (driver: z.output<typeof driverSchema>) =>
      driver.probes.filter(({ result }) => result === "pass").length;
    const where = ({ nodes }: z.output<typeof driverSchema>) =>
      nodes ? `, here and on the node ${Object.keys(nodes)}` : "";
    return {
      outcome: chosen ? "pass" : "fail",
      title: chosen ? `Tools would run under ${chosen}` : "No tool can be started here",
      blocks: [
        facts({
          ...Object.fromEntries(
            drivers.map((it) => [it.driver, state(it, `, ${passed(it)} probes passed${where(it)}`)]),
          ),
          "miniwdl (only for WDL)": state(miniwdl, ""),
        }),
        table("", usable.length > 0 ? CONTROLS : [], {
          Control: (name) => name,
          ...Object.fromEntries(usable.map(({ driver, controls }) => [driver, (name) => controls[name]])),
        }),
        { kind: "list", title: "To enforce more", items: remedies },
      ],
    };
  },
});

/** These come from looking at the machine, so no excerpt is a patient's data. */
const published = (problems: readonly Problem[]) => problems.map((problem) => publish(problem, { ci: false }));

async function tryMiniwdl(host: Host): Promise<z.output<typeof partSchema>> {
  try {
    const { identity } = await withMiniwdl(host, (miniwdl) => miniwdl.runner());
    return { usable: true, version: identity.miniwdl, problems: [] };
  } catch (error) {
    return { usable: false, version: null, problems: published(problemsOf(error)) };
  }
}
