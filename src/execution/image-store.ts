import type { Host } from "../core/host.ts";
import { apptainerVersion, fetchSif } from "../isolation/apptainer/sifs.ts";
import { firstAvailable } from "../isolation/drivers/choose.ts";
import { ENGINES, type EngineName } from "../isolation/drivers/names.ts";
import { connectEngine, type Engine } from "../isolation/engine/connect.ts";
import { fetchImage, saveImage } from "../isolation/engine/registry.ts";
import { CleanupRecord } from "./cleanup-record.ts";

export const IMAGE_STORES = [...ENGINES, "apptainer"] as const;
type ImageStoreName = (typeof IMAGE_STORES)[number];

/** Does `work` with the engine that a run would choose. */
export async function withEngine<Result>(
  host: Host,
  choice: EngineName | "auto",
  work: (engine: Engine) => Promise<Result>,
): Promise<Result> {
  const record = CleanupRecord.begin(host);
  try {
    const engine = await firstAvailable(choice === "auto" ? ENGINES : [choice], (name) =>
      connectEngine(host, name, record.folder),
    );
    return await work(engine).finally(engine.close);
  } finally {
    record.remove();
  }
}

/** Does `work` with a way to fetch images for the driver that a run would choose. It resolves to false for one that was there. */
export function withImageStore<Result>(
  host: Host,
  isolation: ImageStoreName | "auto",
  work: (fetch: (image: string) => Promise<boolean>) => Promise<Result>,
): Promise<Result> {
  return firstAvailable(isolation === "auto" ? IMAGE_STORES : [isolation], async (name) => {
    if (name !== "apptainer")
      return withEngine(host, name, (engine) => work((image) => fetchImage(host, engine, image)));
    await apptainerVersion(host);
    return work((image) =>
      fetchSif(host, image, (file) => withEngine(host, "auto", (engine) => saveImage(host, engine, image, file))),
    );
  });
}
