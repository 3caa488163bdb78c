import type { Host } from "../core/host.ts";
import { firstAvailable } from "../isolation/drivers/choose.ts";
import { connectEngine, ENGINES, type Engine, type EngineName } from "../isolation/engine/connect.ts";
import { CleanupRecord } from "./cleanup-record.ts";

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
