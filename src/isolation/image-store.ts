import pLimit from "p-limit";
import type { Host } from "../core/host.ts";
import { apptainerVersion, fetchSif } from "./apptainer/sifs.ts";
import { firstAvailable } from "./drivers/choose.ts";
import { ENGINES, type EngineName } from "./drivers/names.ts";
import { connectEngine, type Engine } from "./engine/connect.ts";
import { fetchImage, saveImage } from "./engine/registry.ts";

export const IMAGE_STORES = [...ENGINES, "apptainer"] as const;

/** Does `work` with the engine that a run would choose. `folder` is private, with a path short enough for a socket. */
export async function withEngine<Result>(
  host: Host,
  folder: string,
  choice: EngineName | "auto",
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const engine = await firstAvailable(choice === "auto" ? ENGINES : [choice], (name) =>
    connectEngine(host, name, folder),
  );
  return work(engine).finally(engine.close);
}

/** Does `work` with a way to fetch images for the driver that a run would choose. `fetch` is false for one that was there. */
export function withImageStore<Result>(
  host: Host,
  folder: string,
  choice: (typeof IMAGE_STORES)[number] | "auto",
  work: (fetch: (image: string) => Promise<boolean>) => Promise<Result>,
): Promise<Result> {
  // Two Podman services cannot share the folder.
  const inTurn = pLimit(1);
  const save = (image: string) => (file: string) =>
    inTurn(() => withEngine(host, folder, "auto", (engine) => saveImage(host, engine, image, file)));
  return firstAvailable(choice === "auto" ? IMAGE_STORES : [choice], async (name) => {
    if (name !== "apptainer")
      return withEngine(host, folder, name, (engine) => work((image) => fetchImage(host, engine, image)));
    await apptainerVersion(host);
    return work((image) => fetchSif(host, image, save(image)));
  });
}
