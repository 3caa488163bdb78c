import { randomInt } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { GiB } from "../../src/core/limits.ts";
import { removeLeftovers } from "../../src/execution/leftovers.ts";
import { openSandbox } from "../../src/execution/sandbox.ts";
import { slurmSettingsSchema } from "../../src/execution/slurm/settings.ts";
import { call } from "../support/commands.ts";
import { NEEDS, processesWith } from "../support/engines.ts";
import { readText, tempFolder, writeFiles } from "../support/files.ts";
import { codesFrom, testHost } from "../support/host.ts";
import { requestFor, runIn, stepIn } from "../support/sandbox.ts";
import { cluster, SLURM, slurmSandbox } from "../support/slurm.ts";
import { describeWith } from "../support/tools.ts";

test.each([
  ["--qos=long", true],
  ["--exclusive", true],
  ["--export=ALL", false],
  ["--wait", false],
  ["--job=other", false],
  ["-p long", false],
])("the settings accept the sbatch option %s: %s", (option, accepted) => {
  expect(slurmSettingsSchema.safeParse({ options: [option] }).success).toBe(accepted);
});

test("without Slurm's commands, the executor is refused and leaves nothing", async () => {
  const [work, TMPDIR] = [tempFolder(), tempFolder()];
  const host = testHost({ env: { PATH: TMPDIR, TMPDIR } });
  const open = () => openSandbox(host, requestFor("none", work, { executor: "slurm" }));
  expect(await codesFrom(open)).toEqual(["slurm_unavailable"]);
  expect([work, TMPDIR].flatMap((folder) => readdirSync(folder))).toEqual([]);
});

describeWith([SLURM, NEEDS.apptainer], "a step as a Slurm job", () => {
  const slurm = cluster();
  const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 100 });
  const jobsOf = async ({ token }, states, format) =>
    (await slurm.jobs(states, `%j ${format}`)).filter((it) => it.includes(token)).map((it) => it.replace(/^\S+ /, ""));

  test("keeps its bounds on a node that was probed, and is followed by one squeue for all", async () => {
    const calls = join(tempFolder({ calls: "" }), "calls");
    const { sandbox, run } = await slurmSandbox(slurm.host({ squeue: `echo "$*" >>${calls}; real "$@"` }));
    const needs = { cpus: 4 };
    const steps = await Promise.all([
      run("echo made >file; sleep 2", { needs }),
      run("sleep 2; exit 3", { needs }),
      run("sleep 600", { limits: { wall_seconds: 1 } }),
      run("yes", { limits: { log_bytes: 1000 } }),
      run("yes >a; true", { area: { maxBytes: 3000, backing: "memory" } }),
      run(["/usr/bin/no-such-caller"]),
    ]);
    const codes = [undefined, "step_failed", "timeout", "log_overflow", "output_overflow", "program_not_started"];
    expect(steps.map(({ code }) => code)).toEqual(codes);
    expect([readText(steps[0].out, "file"), steps[1].exitCode]).toEqual(["made\n", 3]);
    const { nodes } = await sandbox.proof();
    expect(Object.keys(nodes).sort()).toEqual([...new Set(steps.map(({ node }) => node))].sort());
    for (const { probes, controls } of Object.values(nodes)) {
      expect(probes.filter(({ result }) => result === "pass")).toHaveLength(15);
      expect(controls.no_network).toBe("enforced");
    }
    expect(new Set(readText(calls).trim().split("\n")).size).toBe(1);
  });

  test("starts no tool on a node whose probes fail", async () => {
    // On a node, this Apptainer shares the node's network.
    const apptainer = `grep -qs slurmstepd /proc/$(ps -o ppid= $PPID | tr -d ' ')/comm &&
      for word; do shift; case $word in --net|--network|none) ;; *) set -- "$@" "$word";; esac; done
      PATH=\${PATH#*:} exec apptainer "$@"`;
    const { run } = await slurmSandbox(slurm.host({ apptainer }));
    const { code, out } = await run("touch started");
    expect([code, readdirSync(out)]).toEqual(["probe_failed", []]);
  });

  test("asks for its own CPUs, memory and time, and has none of the submitter's environment", async () => {
    const host = slurm.host({}, { PLANTED_SECRET: "planted", SBATCH_PARTITION: "absent" });
    const { run, folder } = await slurmSandbox(host, { partition: "main", account: "lab", options: ["--comment=hi"] });
    const cancellation = new AbortController();
    const options = {
      needs: { cpus: 3, memory_bytes: 2 * GiB },
      limits: { wall_seconds: 600 },
      signal: cancellation.signal,
    };
    const mark = `600.${randomInt(1e9)}`;
    const step = run(`sleep ${mark}`, options);
    await until(() => processesWith(`^sleep ${mark}`).length > 0);
    expect(await jobsOf(host, "RUNNING", "%C %m %l %P %a %k")).toEqual(["3 2G 11:00 main lab hi"]);
    const [job] = processesWith(`--eval .* ${folder}/`);
    const environment = readText(`/proc/${job}/environ`);
    expect(environment).toContain("SLURM_JOB_ID=");
    expect(environment).not.toMatch(/planted|(^|\0)(PATH|HOME|DOCKER_HOST)=/);
    cancellation.abort();
    expect((await step).code).toBe("cancelled");
    expect([...processesWith(mark), ...(await jobsOf(host, "PENDING,RUNNING", "%i"))]).toEqual([]);
  });

  test("is refused when the cluster could never run it", async () => {
    const host = slurm.host();
    const { run, sandbox } = await slurmSandbox(host);
    const refused = await Promise.all(
      [{ cpus: 64 }, { memory_bytes: 64 * GiB }].map((needs) => run("true", { needs })),
    );
    expect(refused.map(({ code }) => code)).toEqual(["job_rejected", "job_rejected"]);
    await sandbox.close();
    expect(await jobsOf(host, "PENDING", "%i")).toEqual([]);
  });

  test("waits for room under the cap and in a full queue, and runs once although sbatch lost its answer", async () => {
    const notes = tempFolder();
    const sbatch = `n=$(ls ${notes} | wc -l); touch ${notes}/$n
      case $n in
        0) echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1;;
        1) real "$@"; echo "Socket timed out on send/recv operation" >&2; exit 1;;
        3) real "$@"; sleep 4; echo "Socket timed out on send/recv operation" >&2; exit 1;;
      esac; real "$@"`;
    const { run } = await slurmSandbox(slurm.host({ sbatch }), { max_queued: 1 });
    const [first, second] = await Promise.all([1, 2].map(() => run("date +%s%N >>times; sleep 1; date +%s%N >>times")));
    expect([first.problem, second.problem]).toEqual([undefined, undefined]);
    const times = [first, second].flatMap(({ out }) => readText(out, "times").trim().split("\n"));
    expect([times.length, times]).toEqual([4, times.toSorted()]);
  });

  test.each([
    ["late, on the node", "sbatch", "input", 3, undefined],
    ["late, on the submitting machine", "squeue", "step-*/out/copy", 1, undefined],
    ["never, on the node", "sbatch", "input", 600, "files_not_shared"],
    ["never, on the submitting machine", "squeue", "step-*/out/copy", 600, "files_not_shared"],
  ])("handles a file that appears %s", async (_, command, file, seconds, code) => {
    const folder = tempFolder({ input: "reads" });
    const back = seconds < 600 ? `(sleep ${seconds}; mv ${folder}/hidden $file) >/dev/null 2>&1 &` : "";
    const script = `answer=$(real "$@"); echo "$answer"; file=$(echo ${folder}/${file})
      case $answer in *PENDING*|*RUNNING*|*COMPLETING*) exit;; esac
      [ -e ${folder}/once ] || { touch ${folder}/once; mv $file ${folder}/hidden; ${back}\n}`;
    const { sandbox } = await slurmSandbox(slurm.host({ [command]: script }), { file_wait_seconds: code ? 1 : 30 });
    const readOnly = [{ source: join(folder, "input"), target: "input" }];
    const result = await runIn(sandbox, folder, "cp ../input copy", { readOnly });
    expect([result.code, existsSync(join(folder, "once"))]).toEqual([code, true]);
    if (!code) expect(readText(result.out, "copy")).toBe("reads");
  });

  test("fails when the controller stays away, and `cleanup` then cancels its job", async () => {
    const TMPDIR = tempFolder();
    const away = join(TMPDIR, "away");
    const unlessAway = `[ ! -e ${away} ] && real "$@"`;
    const host = slurm.host({ squeue: unlessAway, scancel: unlessAway }, { TMPDIR });
    const slurmSettings = () => ({ controller_wait_seconds: 1, options: ["--hold"] });
    const sandbox = await openSandbox(host, requestFor("none", tempFolder(), { executor: "slurm", slurmSettings }));
    writeFiles(TMPDIR, { away: "" });
    expect((await sandbox.run(stepIn(TMPDIR, "true"))).problem.code).toBe("slurm_lost");
    expect(await codesFrom(sandbox.close)).toEqual(["cleanup_incomplete"]);
    expect((await removeLeftovers(host, host)).problems).toMatchObject([{ code: "cleanup_incomplete" }]);
    expect(await jobsOf(host, "PENDING", "%i")).toHaveLength(1);
    expect(await removeLeftovers(slurm.host({}, { TMPDIR }), host)).toMatchObject({ jobs: 1, problems: [] });
    expect(await jobsOf(host, "PENDING", "%i")).toEqual([]);
  });

  test("runs a tool once when Slurm starts its job twice", async () => {
    // As a controller does that crashed before it wrote the first start down.
    const sbatch = 'script=$(cat); echo "$script" | real --wait "$@" >/dev/null; echo "$script" | real "$@"';
    const { run } = await slurmSandbox(slurm.host({ sbatch }));
    const { code, out } = await run("echo ran >>runs");
    expect([code, readText(out, "runs")]).toEqual(["job_failed", "ran\n"]);
  });

  test("`doctor` runs the probes on a node", async () => {
    const { json } = await call("doctor", { isolation: "apptainer", executor: "slurm" }, slurm.host());
    expect(Object.keys(json.drivers[0].nodes)).toEqual([expect.stringMatching(/^n[12]$/)]);
  });
});
