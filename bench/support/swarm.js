import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./measure.js";

/**
 * Runs `work` beside a Docker engine in Swarm mode, which stock miniwdl needs, holding one image of the current engine.
 * It has a network namespace of its own, so the machine's network is untouched. It needs root.
 */
export async function withSwarm(folder, image, work) {
  const at = (name) => join(folder, `swarm-${name}`);
  const address = `unix://${at("docker.sock")}`;
  writeFileSync(at("daemon.json"), "{}");
  const options = [
    ...["--config-file", at("daemon.json"), "--host", address, "--pidfile", at("pid")],
    ...["--data-root", at("data"), "--exec-root", at("exec")],
    ...["--containerd-namespace", "benchlock-bench", "--containerd-plugins-namespace", "benchlock-bench-plugins"],
  ];
  const script = 'ip link set lo up && exec dockerd "$@"';
  const engine = spawn("unshare", ["--net", "--mount", "sh", "-c", script, "sh", ...options], { stdio: "ignore" });
  const ended = once(engine, "exit");
  const docker = `docker --host ${address}`;
  try {
    run(`for try in $(seq 300); do ${docker} version && break; sleep 0.1; done`);
    run(`${docker} swarm init --advertise-addr 127.0.0.1 --listen-addr 127.0.0.1`);
    run(`docker save ${image} | ${docker} load`);
    return await work(address);
  } finally {
    engine.kill();
    await ended;
  }
}
