import { statSync } from "node:fs";
import { type Hashed, type HashRequest, hashTask } from "./hashing.ts";
import { type Host, withProgress } from "./host.ts";
import { gather } from "./problems.ts";

export type HashingHost = Pick<Host, "pool" | "progress">;

/** Hashes (and copies, where asked) files on every core, under one progress meter. Results keep the given order. */
export function hashFiles(host: HashingHost, label: string, requests: readonly HashRequest[]): Promise<Hashed[]> {
  const jobs = requests.map((request) => ({
    request,
    bytes: statSync(request.path, { throwIfNoEntry: false })?.size ?? 0,
  }));
  const total = jobs.reduce((sum, { bytes }) => sum + bytes, 0);
  return withProgress(host, label, total, (advance) =>
    gather(jobs.map(({ request, bytes }) => host.pool.run(hashTask, request, { bytes, batchBytes: total, advance }))),
  );
}
