import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import type { Installation } from "./host.ts";

// The one entry of the bundle. It lies two folders below the package's root, compiled or bundled.
const entry = fileURLToPath(import.meta.url);
const installation: Installation = { entry, root: join(entry, "..", "..", "..") };

export async function cli(): Promise<void> {
  await (await import("./cli/main.ts")).main(installation);
}

export async function action(name: string): Promise<void> {
  await (await import("./github/main.ts")).main(installation, name);
}

export async function post(): Promise<void> {
  await (await import("./github/main.ts")).post(installation);
}

if (workerData === "benchlock") import("./worker/main.ts").then(({ main }) => parentPort && main(parentPort));
