import { randomInt } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { call } from "../support/commands.ts";
import { asOrdinaryUser, IMAGES, NEEDS, ORDINARY_USER, processesWith, pullSif } from "../support/engines.ts";
import { readJson, readText, tempFolder } from "../support/files.ts";
import { lockbox } from "../support/lockbox.ts";
import { project, script } from "../support/plans.ts";
import { workspace } from "../support/runs.ts";
import { cluster, SLURM } from "../support/slurm.ts";
import { copier, study } from "../support/studies.ts";
import { describeWith } from "../support/tools.ts";
import { fixtureSuite } from "../support/wdl.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const statfsSync = (path) => ({ ...fs.statfsSync(path), ...(fs.existsSync(`${path}/.nfs`) && { type: 0x6969 }) });
  return { ...fs, statfsSync };
});

const NODE = expect.stringMatching(/^n[12]$/);
const APPTAINER = ["--isolation", "apptainer"];
const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 100 });

describeWith([SLURM, NEEDS.apptainer, ORDINARY_USER, "miniwdl"], "an ordinary user, on Slurm under Apptainer", () => {
  const slurm = cluster();
  async function run(args, cwd) {
    const { stdout, stderr } = await slurm.start([...args, ...APPTAINER], { ...asOrdinaryUser(cwd), cwd });
    expect(stdout, stderr).toMatch(/^\{/);
    return JSON.parse(stdout);
  }
  beforeAll(() => pullSif(IMAGES.samtools));

  test("runs comparators side by side, with evidence of where", async () => {
    const { cwd, out, manifest } = project(
      ({ comparators }) => comparators.push({ ...comparators[0], id: "second", outputs: { callset: "second.vcf" } }),
      { "tools/caller": script('date +%s%N; sleep 3; date +%s%N; cat "$1" > "$2"') },
    );
    expect(await run(["execute", "plan.json", "--out", "out"], cwd)).toMatchObject({
      ok: true,
      os_sandbox_established: true,
    });
    const { callsets, isolation } = manifest();
    const steps = callsets.flatMap((callset) => callset.steps);
    expect(steps.map(({ node }) => isolation.nodes[node].controls.confined_files)).toEqual(["enforced", "enforced"]);
    const [first, second] = steps.map(({ log }) => readText(out, log).trim().split("\n"));
    expect([first[0] < second[1], second[0] < first[1]]).toEqual([true, true]);
    expect((await call("verify", { dir: out })).json.status).toBe("VERIFIED");
  });

  test("runs a study with a job for each sample, and scores it as one machine does", async () => {
    const withCaller = () => study((plan) => Object.assign(plan, { comparators: [copier()] }));
    const [{ cwd, out, manifest }, local] = [withCaller(), withCaller()];
    expect(await run(["execute", "plan.json", "--out", "out"], cwd)).toMatchObject({ ok: true });
    expect(manifest()).toMatchObject({
      callsets: ["A1", "A2", "B"].map((sample_id) => ({ sample_id, steps: [{ node: NODE }] })),
      // The nodes' own system folders were not searched.
      truth_separation_scope: expect.stringMatching(/mounts_exclude_truth_paths$/),
    });
    await call("execute", { plan: local.plan, out: local.out, isolation: "none" });
    expect(readJson(out, "scores.json")).toEqual(readJson(local.out, "scores.json"));
    expect((await call("gate", { dir: out })).json.verdict).toBe("PASS");
  });

  test("tests a fixture in its image", async () => {
    const wdl = {
      command: "samtools --version",
      outputs: "File said = stdout()",
      runtime: `docker: "${IMAGES.samtools}"`,
    };
    const assertions = [{ kind: "contains", output: "said", text: "htslib" }];
    const { root } = await fixtureSuite({ version: { wdl, assertions } });
    const { problems, cases } = await run(["wdl", "test", "tests", "--yes"], root);
    expect([problems, cases]).toMatchObject([undefined, [{ status: "passed", tasks: [{ node: NODE }] }]]);
  });

  test("carries out an approved run, with the operator's settings", async () => {
    const account = `lab${randomInt(1e9)}`;
    const { cwd } = workspace({ settings: { slurm: { account } } });
    const request = ["demo", "--inputs", "inputs.json"];
    const { plan_digest } = await run(["wdl", "plan", ...request], cwd);
    const { problems, out } = await run(["wdl", "run", ...request, "--approve", plan_digest], cwd);
    expect(problems).toBeUndefined();
    const manifest = readJson(
      out,
      readdirSync(out).find((name) => name.endsWith("manifest.json")),
    );
    expect(JSON.stringify(manifest)).toMatch(/"node":"n[12]"/);
    expect(await slurm.jobs("COMPLETED", "%a")).toContain(account);
  });

  test.each(["SIGINT", "SIGKILL"])("leaves no job and no success after %s", async (signal) => {
    const [mark, account] = [`600.${randomInt(1e9)}`, `lab${randomInt(1e9)}`];
    const { cwd, out, manifest } = project(
      ({ comparators }) => comparators.push({ ...comparators[0], id: "waiting", outputs: { callset: "waiting.vcf" } }),
      {
        "tools/caller": script(`sleep ${mark}`),
        "benchlock.json": { slurm: { account, options: ["--dependency=singleton"] } },
      },
    );
    const TMPDIR = tempFolder();
    const user = asOrdinaryUser(cwd, TMPDIR);
    const options = { ...user, cwd, env: { ...user.env, TMPDIR } };
    const child = slurm.start(["execute", "plan.json", "--out", "out", ...APPTAINER], options);
    onTestFinished(() => child.kill("SIGKILL"));
    const jobs = async () => (await slurm.jobs("PENDING,RUNNING,COMPLETING", "%a")).filter((it) => it === account);
    await until(() => processesWith(`^sleep ${mark}`).length > 0);
    expect(await jobs()).toHaveLength(2);
    child.kill(signal);
    const { exitCode } = await child;
    if (signal === "SIGINT") expect([exitCode, manifest().declared_execution_contract_pass]).toEqual([130, false]);
    else await until(async () => (await jobs()).length === 0);
    expect([...(await jobs()), ...processesWith(`^sleep ${mark}`)]).toEqual([]);
    expect(existsSync(join(out, "external-validation.manifest.json"))).toBe(signal === "SIGINT");

    const env = { ...options.env, PATH: "/usr/bin:/bin", DOCKER_HOST: `unix://${TMPDIR}/absent.sock` };
    expect((await slurm.cleanup({ ...options, env })).exitCode).toBe(0);
    expect([...readdirSync(TMPDIR), ...readdirSync(out)].filter((name) => /^(\.|benchlock-)/.test(name))).toEqual([]);
  });
});

describeWith([SLURM, "bwrap"], "a lockbox evaluation with --executor slurm", () => {
  test("submits no job, and refuses to decrypt onto a shared file system", async () => {
    const box = await lockbox();
    const frozen = await box.freeze();
    const sbatch = join(tempFolder(), "called");
    const { env } = cluster().host({ sbatch: `touch ${sbatch}; exit 1` });
    const evaluate = (RUNNER_TEMP) =>
      box.evaluate(
        [frozen],
        { executor: "slurm", isolation: "bubblewrap" },
        { ...box.host(), env: { ...env, RUNNER_TEMP } },
      );
    const shared = tempFolder({ ".nfs": "" });
    expect([(await evaluate(shared)).codes, readdirSync(shared)]).toEqual([["plaintext_shared"], [".nfs"]]);
    expect([(await evaluate(tempFolder())).codes, existsSync(sbatch)]).toEqual([[], false]);
  });
});
