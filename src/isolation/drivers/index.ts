import type { Host } from "../../core/host.ts";
import { Failure, fail, type Problem } from "../../core/problems.ts";
import { processIdentity } from "../../core/process-identity.ts";
import type { RunRecord } from "../../execution/cleanup-record.ts";
import { problem } from "../codes.ts";
import { type Control, type Driver, isRoot } from "../driver.ts";
import { connectEngine, ENGINES } from "../engine/connect.ts";
import { openContainers } from "../engine/driver.ts";
import { requireStrict } from "../profile.ts";
import type { DriverName, SandboxRequest } from "../spec.ts";

/** The first driver that works and meets the profile. It is never `none` unless that was asked for by name. */
export async function chooseDriver(host: Host, request: SandboxRequest, record: RunRecord): Promise<Driver> {
  const { isolation, images } = request;
  if (images.length > 0 && (isolation === "bubblewrap" || isolation === "none")) {
    const hint = "Use --isolation docker or podman.";
    fail(problem("image_needs_engine", `The isolation \`${isolation}\` cannot run the image ${images[0]}.`, { hint }));
  }
  const candidates =
    isolation !== "auto" ? [isolation] : images.length > 0 ? ENGINES : [...ENGINES, "bubblewrap" as const];
  return firstAvailable(candidates, async (name) => {
    const driver = await openDriver(host, name, request, record);
    try {
      if (request.profile === "strict") requireStrict(name, controlsOf(driver));
      return driver;
    } catch (error) {
      await driver.close();
      throw error;
    }
  });
}

/** Opens the first candidate that this machine has. With none, it fails with what each one lacks. */
export async function firstAvailable<Name, Opened>(
  candidates: readonly Name[],
  open: (name: Name) => Promise<Opened>,
): Promise<Opened> {
  const lacks: Problem[] = [];
  for (const name of candidates) {
    try {
      return await open(name);
    } catch (error) {
      if (!(error instanceof Failure && error.problems.every(isLack))) throw error;
      lacks.push(...error.problems);
    }
  }
  throw new Failure(lacks);
}

/** A reason to try the next driver, unlike a fault in one that is there. */
export function isLack({ code }: Problem): boolean {
  return code === "sandbox_unavailable" || code === "profile_unmet";
}

export function controlsOf({ enforces }: Driver): Control[] {
  return isRoot() ? [...enforces] : [...enforces, "non_root_controller"];
}

async function openDriver(
  host: Host,
  name: DriverName,
  { images }: SandboxRequest,
  record: RunRecord,
): Promise<Driver> {
  // Loaded late: they bring in execa, which a run on Docker never needs.
  if (name === "bubblewrap") return (await import("./bubblewrap.ts")).openBubblewrap(host);
  if (name === "none")
    return (await import("./none.ts")).openNone((pid) => record.addLeader(processIdentity(pid) ?? ""));
  const engine = await connectEngine(host, name, record.folder);
  try {
    record.add({ engine: name, socket: name === "docker" ? engine.api.socket : undefined });
    const driver = await openContainers(engine, record.labels, images);
    return { ...driver, close: () => driver.close().finally(engine.close) };
  } catch (error) {
    await engine.close();
    throw error;
  }
}
