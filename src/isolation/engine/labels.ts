import { settles } from "../processes.ts";
import type { Engine } from "./connect.ts";

export type Labels = Record<string, string>;

export interface Removed {
  containers: number;
  volumes: number;
  /** How many are still there. */
  left: number;
}

/** Removes the containers and volumes that have a label and that `chosen` picks, and asks until they are gone. */
export async function removeLabelled(
  { api }: Engine,
  label: string,
  chosen: (labels: Labels) => boolean = () => true,
): Promise<Removed> {
  type Listed = { Id: string; Name: string; Labels: Labels | null }[];
  const options = { query: { all: "1", filters: JSON.stringify({ label: [label] }) }, patienceMs: 10_000 };
  const picked = (listed: Listed | null) => (listed ?? []).filter(({ Labels }) => chosen(Labels ?? {}));
  const seen = { containers: new Set<string>(), volumes: new Set<string>() };
  let left = 0;
  await settles(async () => {
    const [containers, volumes] = await Promise.all([
      api.call<Listed>("GET", "/containers/json", options).then(picked),
      api.call<{ Volumes: Listed | null }>("GET", "/volumes", options).then(({ Volumes }) => picked(Volumes)),
    ]);
    for (const { Id } of containers) seen.containers.add(Id);
    for (const { Name } of volumes) seen.volumes.add(Name);
    await Promise.all(containers.map(({ Id }) => removeContainer(api, Id, { running: true })));
    await Promise.all(volumes.map(({ Name }) => api.send("DELETE", `/volumes/${Name}`)));
    left = containers.length + volumes.length;
    return left === 0;
  }, 20_000);
  return { containers: seen.containers.size, volumes: seen.volumes.size, left };
}

export async function removeContainer(api: Engine["api"], id: string, { running = false } = {}): Promise<void> {
  // Podman's forced removal first asks politely, and waits ten seconds.
  if (running) await api.send("POST", `/containers/${id}/kill`);
  await api.send("DELETE", `/containers/${id}`, { query: { force: "1", v: "1" } });
}
