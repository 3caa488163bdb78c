import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../core/host.ts";
import { CONTROLS, type Control, type Driver, type DriverRequest } from "../driver.ts";
import { confines } from "../drivers/names.ts";
import { controlsOf, requireStrict } from "../profile.ts";
import type { IsolationRecord, Step, StepResult } from "../spec.ts";
import { isConfirmed } from "./confirm.ts";
import { type Probe, probesNotRun } from "./judge.ts";
import { probeController, requirePassed, runProbes } from "./run.ts";

/** One sandbox's probes, and the record of them that goes into the evidence. */
export class Proof {
  /** The record, once the probes have passed. */
  readonly passed: Promise<IsolationRecord>;
  readonly #record: IsolationRecord;

  constructor(
    host: Host,
    driver: Driver,
    { profile, proven }: DriverRequest,
    folder: string,
    run: (step: Step) => Promise<StepResult>,
  ) {
    const { name, version, sifs } = driver;
    const claimed = controlsOf(driver);
    this.#record = proven ?? {
      driver: name,
      version,
      profile,
      ...(sifs && { sifs }),
      established: false,
      controls: listed(claimed),
      probes: probesNotRun(),
    };
    const prove = async () => {
      const { probes, sight } = await runProbes(host, mkdtempSync(join(folder, "probe-")), run);
      this.#add(probes);
      const enforced = claimed.filter((control) => isConfirmed(control, sight));
      if (profile === "strict") requireStrict(name, enforced);
      // A controller may have been probed in the meantime.
      requirePassed(this.#record.probes);
      return Object.assign(this.#record, { established: true, controls: listed(enforced) });
    };
    this.passed = confines(name) && !proven ? prove() : Promise.resolve(this.#record);
    this.passed.catch(() => {});
  }

  /** Adds the two probes of a WDL controller, and throws when one fails. */
  addController(pid: number): void {
    this.#add(probeController(pid));
  }

  /** Adds what a node of a cluster has shown. */
  addNode(node: string, { controls, probes }: IsolationRecord): void {
    const record = this.#record;
    record.nodes = { ...record.nodes, [node]: { controls, probes } };
    for (const control of CONTROLS) if (controls[control] !== "enforced") record.controls[control] = "absent";
  }

  #add(probes: readonly Probe[]): void {
    const record = this.#record;
    record.probes = record.probes.map(
      (old) => (old.result !== "fail" && probes.find(({ id }) => id === old.id)) || old,
    );
    record.established &&= record.probes.every(({ result }) => result !== "fail");
    requirePassed(probes);
  }
}

function listed(enforced: readonly Control[]): IsolationRecord["controls"] {
  return Object.fromEntries(CONTROLS.map((control) => [control, enforced.includes(control) ? "enforced" : "absent"]));
}
