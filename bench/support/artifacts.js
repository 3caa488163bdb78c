// GitHub's artifact service on loopback, in a thread of its own, since the benchmarks wait for each process.
import { once } from "node:events";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { artifactServer } from "../../test/support/artifact-server.js";

/** Gives the variables that lead an action to the service. */
export async function serveArtifacts() {
  const worker = new Worker(import.meta.filename);
  const [env] = await once(worker, "message");
  worker.unref();
  return env;
}

if (!isMainThread) {
  const service = await artifactServer();
  // Each upload counts as another attempt, so a name can be used again. Only the last few are kept.
  Object.defineProperty(service, "attempt", { get: () => service.nextId });
  setInterval(() => service.artifacts.splice(0, service.artifacts.length - 4), 500);
  parentPort.postMessage(service.env);
}
