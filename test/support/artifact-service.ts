import { onTestFinished } from "vitest";
import { artifactServer } from "./artifact-server.js";

/** An `artifactServer` that closes when the test ends. */
export async function artifactService(options) {
  const service = await artifactServer(options);
  onTestFinished(service.close);
  return service;
}
