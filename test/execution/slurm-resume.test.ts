import { expect, test, vi } from "vitest";
import { NEEDS, pullSif } from "../support/engines.ts";
import { readText, writeFiles } from "../support/files.ts";
import { DATA, resumable, reusedCalls } from "../support/resuming.ts";
import { IMAGE } from "../support/runs.ts";
import { cluster, SLURM } from "../support/slurm.ts";
import { describeWith } from "../support/tools.ts";

describeWith(["miniwdl", SLURM, NEEDS.apptainer], "a run on a cluster", () => {
  test("that was killed is resumed with a job for each unfinished task alone", { timeout: 300_000 }, async () => {
    await pullSif(IMAGE);
    const slurm = cluster();
    const site = resumable({ inputs: { data: DATA, first: "sleep 600" } });
    const wdl = (verb, ...more) =>
      slurm.start(["wdl", verb, "demo", "--inputs", "inputs.json", "--isolation", "apptainer", ...more], site);
    const digest = async () => JSON.parse((await wdl("plan")).stdout).plan_digest;
    const killed = wdl("run", "--owner", "tests", "--approve", await digest());
    const states = async () => (await site.runs("show", { run: site.ids()[0] })).json.tasks?.map(({ state }) => state);
    await vi.waitUntil(async () => String(await states()) === "running,done,done", { timeout: 200_000, interval: 200 });
    killed.kill("SIGKILL");
    await killed;

    const [run] = site.ids();
    writeFiles(site.cwd, { "inputs.json": { data: DATA } });
    const { stdout } = await wdl("run", "--owner", "tests", "--approve", await digest(), "--resume", run);
    const resumed = JSON.parse(stdout);
    expect([resumed.problems, reusedCalls(resumed)]).toEqual([undefined, ["stamp-0", "stamp-1"]]);
    expect(resumed.tasks.map(({ node }) => node)).toEqual(Array(3).fill(expect.stringMatching(/^n\d$/)));
    expect(readText(resumed.out, "outputs/all/all.txt")).toContain(
      readText(site.runsRoot, run, "evidence/tasks/stamp-1/work/part.txt"),
    );
    expect(String(await slurm.jobs("PENDING,RUNNING", "%Z %o"))).not.toContain(site.cwd);
  });
});
