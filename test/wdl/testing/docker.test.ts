import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { startAction } from "../../support/actions.ts";
import { benchlock, start } from "../../support/cli.ts";
import { call } from "../../support/commands.ts";
import { asOrdinaryUser, IMAGES, NEEDS, ORDINARY_USER } from "../../support/engines.ts";
import { ROOT, readJson, readText, tempFolder } from "../../support/files.ts";
import { STARTER_IMAGES } from "../../support/runs.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureOf, fixtureSuite, outcomes } from "../../support/wdl.ts";

const inImage = ({ runtime = "", ...parts }, more = {}) => ({
  wdl: { ...parts, runtime: `docker: "${IMAGES.samtools}"  ${runtime}` },
  ...more,
});

/** The containers and volumes that carry a plan's digest in a label. */
function leftOf(planDigest) {
  const list = (...args) => execFileSync("docker", [...args, "--format", "{{.Labels}}"], { encoding: "utf8" });
  return `${list("ps", "--all")}${list("volume", "ls")}`.split("\n").filter((labels) => labels.includes(planDigest));
}

function firstTaskPrints(out) {
  const tasks = join(out, ".work/tasks");
  const stderr = () => readText(tasks, readdirSync(tasks)[0], "1/task/stderr.txt");
  return vi.waitFor(() => expect(stderr()).toBe("started\n"), { timeout: 60_000 });
}

describeWith(["miniwdl", NEEDS.docker], "fixture tests in Docker", () => {
  const images = () => join(tempFolder({ "images.json": STARTER_IMAGES }), "images.json");

  test("real FastQC and samtools pass the starter fixtures, and the evidence holds all 17 probes", async () => {
    const out = join(tempFolder(), "out");
    const { json } = await benchlock([
      "wdl",
      "test",
      join(ROOT, "fixtures"),
      "--yes",
      "--images",
      images(),
      "--out",
      out,
    ]);
    expect(json).toMatchObject({ ok: true, passed: 4, os_sandbox_established: true, isolation: { driver: "docker" } });
    const { isolation, cases } = readJson(out, "manifest.json");
    expect(isolation.probes.map(({ result }) => result)).toEqual(Array(17).fill("pass"));
    expect(cases[0]).toMatchObject({ bundle: { name: "bam-qc@1.0.0" } });
    expect(cases[0].tasks[0].resolved_image).toBe(IMAGES.samtools);
    expect((await call("verify", { dir: out, expect: json.manifest_digest })).json.status).toBe("VERIFIED");
  });

  test("FastQC's summary of Debian's example is the one in Debian's package", async () => {
    const packaged = execFileSync("dpkg", ["-L", "fastqc"], { encoding: "utf8" }).split("\n");
    const example = (name) =>
      readFileSync(packaged.find((path) => path.includes("examples") && path.endsWith(`/${name}`)));
    const fixture = fixtureOf("debian", {
      source: { bundle: "fastq-qc@1.2.0" },
      inputs: { reads: [{ $fixture: "example.fastq" }] },
    });
    const file = tempFolder({ "fixture.json": fixture, "example.fastq": example("example.fastq") });
    const out = join(tempFolder(), "out");
    await call("pin", { file });
    const { json } = await call("wdl test", { fixtures: [file], yes: true, images: images(), out });
    expect(readText(out, json.cases[0].outputs.summaries[0])).toBe(
      example("example_fastqc_expected_summary.txt").toString(),
    );
  });

  test("each way of ending has its own code, and leaves only its evidence", async () => {
    const secret = join(tempFolder({ "host.txt": "host words" }), "host.txt");
    const suite = await fixtureSuite({
      success: inImage({ command: "echo fine > out", outputs: 'File out = "out"' }),
      timeout: inImage({ command: "sleep 600" }, { budgets: { task_seconds: 1 } }),
      log: inImage({ command: "yes >&2" }),
      output: inImage({ command: "cat /dev/zero > out" }, { budgets: { output_bytes: 2 ** 24 } }),
      link: inImage({ command: `ln -s ${secret} out`, outputs: 'File out = "out"' }),
      read: inImage({ outputs: `String out = read_string("${secret}")` }),
      privileged: inImage({ runtime: "privileged: true" }),
      unprivileged: inImage({ runtime: "privileged: false" }),
      memory: inImage(
        { command: "tail /dev/zero", runtime: 'memory: "32 MiB"' },
        { budgets: { output_bytes: 2 ** 20 } },
      ),
      image: { wdl: { inputs: 'String name = read_string(write_lines(["other:1"]))', runtime: "docker: name" } },
    });
    const result = await suite.test({ isolation: "docker", out: suite.out });
    expect(outcomes(result)).toEqual({
      success: "passed",
      timeout: "timeout",
      log: "log_overflow",
      output: "output_overflow",
      link: "output_escapes",
      read: "wdl_host_file",
      privileged: "task_privileged",
      unprivileged: "passed",
      memory: "out_of_memory",
      image: "image_not_mapped",
    });
    expect(result.exitCode).toBe(1);
    expect(leftOf(result.json.plan_digest)).toEqual([]);
    expect(readdirSync(suite.out)).toEqual(["SHA256SUMS", "cases", "manifest.json", "plan.json"]);
    expect((await call("verify", { dir: suite.out })).codes).toEqual(["run_failed"]);
  });

  test("a signal cancels the run, removes its containers and still writes evidence", async () => {
    const suite = await fixtureSuite({ slow: inImage({ command: "echo started >&2; sleep 600" }) });
    const digest = (await suite.test({ plan: true })).json.plan_digest;
    const child = start(["wdl", "test", suite.folder, "--approve", digest, "--out", suite.out, "--json"]);
    await firstTaskPrints(suite.out);
    expect(leftOf(digest)).toHaveLength(2);
    child.kill("SIGINT");
    expect((await child).exitCode).toBe(130);
    expect(readJson(suite.out, "manifest.json")).toMatchObject({
      status: "CANCELLED",
      problems: [{ code: "cancelled" }],
    });
    expect(leftOf(digest)).toEqual([]);
    expect(existsSync(join(suite.out, ".work"))).toBe(false);
  });

  test("after a kill, the action's post step removes the controller, the task and the private folder", async () => {
    const suite = await fixtureSuite({ killed: inImage({ command: "echo started >&2; sleep 600" }) });
    const approve = (await suite.test({ plan: true })).json.plan_digest;
    const { child, finished, post } = startAction("fixture-test", { approve, out: suite.out }, { cwd: suite.root });
    await firstTaskPrints(suite.out);
    child.kill("SIGKILL");
    await finished;
    expect(leftOf(approve)).not.toEqual([]);
    await post();
    expect(leftOf(approve)).toEqual([]);
    expect(readdirSync(suite.out)).not.toContain(".work");
  });
});

for (const isolation of ["docker", "podman"]) {
  describeWith(
    ["miniwdl", NEEDS[isolation], ORDINARY_USER],
    `fixture tests in ${isolation}, with no evidence kept`,
    () => {
      test("pass, and leave nothing in the temporary folder", async () => {
        const parts = {
          inputs: "File f",
          command: "umask 777; ln -s ~{f} out; mkdir shut",
          outputs: 'File out = "out"',
        };
        const more = { data: { "in.txt": "words" }, inputs: { f: { $fixture: "in.txt" } } };
        const suite = await fixtureSuite({
          a: inImage(parts, { ...more, assertions: [{ kind: "contains", output: "out", text: "words" }] }),
        });
        const temporary = tempFolder();
        // Rootless Podman copies the image for each container, which takes far longer than the rest of these tests.
        const user = isolation === "docker" ? asOrdinaryUser(suite.root, temporary) : {};
        const options = { ...user, cwd: suite.root, env: { ...user.env, TMPDIR: temporary } };
        const { json } = await benchlock(["wdl", "test", "tests", "--yes", "--isolation", isolation], options);
        expect(json).toMatchObject({ ok: true, passed: 1, os_sandbox_established: true });
        expect(readdirSync(temporary)).toEqual([]);
      });
    },
  );
}
