import type { Host } from "../../core/host.ts";
import { Failure, fail, type Problem } from "../../core/problems.ts";
import { problem } from "../codes.ts";
import type { Driver, DriverRequest, Notes } from "../driver.ts";
import { controlsOf, requireStrict } from "../profile.ts";
import { candidatesFor, type DriverName, type EngineName, runsImages } from "./names.ts";

type Opener = (host: Host, request: DriverRequest, notes: Notes) => Promise<Driver>;

const engine =
  (name: EngineName): Opener =>
  async (host, { images }, notes) =>
    (await import("../engine/driver.ts")).openEngineDriver(host, name, images, notes);

/** Only the driver that is tried is loaded. */
const OPENERS: Record<DriverName, Opener> = {
  docker: engine("docker"),
  podman: engine("podman"),
  bubblewrap: async (host) => (await import("./bubblewrap.ts")).openBubblewrap(host),
  apptainer: async (...args) => (await import("../apptainer/driver.ts")).openApptainer(...args),
  none: async (_host, _request, notes) => (await import("./none.ts")).openNone(notes),
};

/** The first driver that works and meets the profile. */
export async function chooseDriver(host: Host, request: DriverRequest, notes: Notes): Promise<Driver> {
  const { isolation, images } = request;
  const candidates = candidatesFor(isolation).filter((name) => images.length === 0 || runsImages(name));
  if (candidates.length === 0) {
    const hint = "Use --isolation docker, podman or apptainer.";
    fail(problem("image_needs_engine", `The isolation \`${isolation}\` cannot run the image ${images[0]}.`, { hint }));
  }
  return firstAvailable(candidates, async (name) => {
    const driver = await OPENERS[name](host, request, notes);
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
