import { randomInt } from "node:crypto";
import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { MiB } from "../../src/core/limits.ts";
import { NEEDS, processesWith } from "../support/engines.ts";
import { readText, tempFolder, writeFiles } from "../support/files.ts";
import { stepIn } from "../support/sandbox.ts";
import { ownCluster, SLURM, slurmSandbox } from "../support/slurm.ts";
import { describeWith } from "../support/tools.ts";

const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 100 });

/** A step that writes half of its result, waits to be let go, and answers SIGTERM with success. */
function halting(sandbox, folder, { before = "", ...options } = {}) {
  const gate = tempFolder();
  chmodSync(gate, 0o755);
  const script = `trap 'exit 0' TERM; ${before} echo half >>result
    until [ -e ../gate/open ]; do sleep 0.1; done; echo whole >>result`;
  const step = stepIn(folder, script, { readOnly: [{ source: gate, target: "gate" }], ...options });
  const out = writeFiles(step.writable[0].source, { "earlier/file": "kept\n" });
  return {
    out,
    result: sandbox.run(step),
    begun: () => until(() => existsSync(join(out, "result"))),
    letGo: () => writeFiles(gate, { open: "" }),
  };
}

describeWith([SLURM, NEEDS.apptainer], "a cluster that fails in mid-run", () => {
  test("by losing a node: a step starts again in clean folders, unless it had changed an earlier step's file", async () => {
    const slurm = ownCluster("SlurmdTimeout=4");
    await slurm.ask("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=test");
    const { sandbox, folder } = await slurmSandbox(slurm.host());
    const [clean, dirty] = ["", "echo more >>earlier/file;"].map((before) => halting(sandbox, folder, { before }));
    await Promise.all([clean.begun(), dirty.begun()]);
    await slurm.script("kill", "n1");
    await slurm.ask("scontrol", "update", "NodeName=n2", "State=RESUME");
    clean.letGo();
    expect(await dirty.result).toMatchObject({ exitCode: null, node: "n1", problem: { code: "node_failed" } });
    const result = await clean.result;
    expect(result).toMatchObject({ exitCode: 0, node: "n2", restarts: [{ node: "n1", problem: "node_failed" }] });
    expect(result.problem).toBeUndefined();
    expect([readText(clean.out, "result"), readText(clean.out, "earlier/file")]).toEqual(["half\nwhole\n", "kept\n"]);
    expect(await slurm.active()).toEqual([]);
  });

  test("by pre-emption: a step starts again as often as the settings allow, and its status 0 is not believed", async () => {
    const slurm = ownCluster(
      "PreemptType=preempt/partition_prio",
      "PreemptMode=CANCEL",
      "PartitionName=urgent Nodes=n1,n2 PriorityTier=10",
    );
    const steps = [];
    for (const restarts of [1, 0]) {
      const { sandbox, folder } = await slurmSandbox(slurm.host(), { restarts });
      steps.push(halting(sandbox, folder));
    }
    await Promise.all(steps.map((step) => step.begun()));
    await slurm.ask("sbatch", "--partition=urgent", "--nodes=2", "--ntasks=8", "--output=/dev/null", "--wrap=true");
    expect(await steps[1].result).toMatchObject({ exitCode: null, problem: { code: "job_preempted" } });
    steps[0].letGo();
    expect(await steps[0].result).toMatchObject({ exitCode: 0, restarts: [{ problem: "job_preempted" }] });
    expect(readText(steps[0].out, "result")).toBe("half\nwhole\n");
  });

  test("by losing its controller: running and new steps finish when it is back", async () => {
    const slurm = ownCluster("MessageTimeout=2");
    const { sandbox, folder, run } = await slurmSandbox(slurm.host());
    const running = halting(sandbox, folder);
    await running.begun();
    // Slurm writes its state down within five seconds.
    await sleep(5000);
    await slurm.script("kill", "controller");
    const submitted = run("echo late >>result");
    await sleep(5000);
    await slurm.script("revive", "controller");
    running.letGo();
    expect([(await running.result).problem, (await submitted).problem]).toEqual([undefined, undefined]);
    expect([running, await submitted].map(({ out }) => readText(out, "result"))).toEqual(["half\nwhole\n", "late\n"]);
    expect(await slurm.active()).toEqual([]);
  });

  test("by ending a job: its memory, its time and someone's scancel each have a code", async () => {
    const slurm = ownCluster("TaskPlugin=task/cgroup", `FirstJobId=${randomInt(1e6, 1e7)}`);
    const { sandbox, folder, run } = await slurmSandbox(slurm.host());
    const [late, cancelled] = [1, 2].map((cpus) => halting(sandbox, folder, { needs: { cpus } }));
    await Promise.all([late.begun(), cancelled.begun()]);
    const [lateId, cancelledId] = (await slurm.jobs("RUNNING", "%C %i")).sort().map((line) => line.split(" ")[1]);
    await slurm.ask("scontrol", "update", `JobId=${lateId}`, "EndTime=now+1");
    await slurm.ask("scancel", cancelledId);
    const eat = (size) =>
      run(`dd if=/dev/zero of=/dev/null bs=${size}M count=1 iflag=fullblock; true`, {
        needs: { memory_bytes: 300 * MiB },
      });
    const ends = await Promise.all([late.result, cancelled.result, eat(400), eat(50)]);
    expect(ends.map(({ problem }) => problem?.code)).toEqual([
      "job_timeout",
      "job_cancelled",
      "out_of_memory",
      undefined,
    ]);
    expect(processesWith(dirname(late.out))).toEqual([]);
  });
});
