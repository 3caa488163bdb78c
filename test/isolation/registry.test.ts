import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { qualified, tagOf, withoutTag } from "../../src/isolation/image-names.ts";
import { call } from "../support/commands.ts";
import { derivedImage, NEEDS } from "../support/engines.ts";
import { readJson, readText, tempFolder } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { project, script } from "../support/plans.ts";
import { testSandbox } from "../support/sandbox.ts";
import { describeWith } from "../support/tools.ts";

const DIGEST = `sha256:${"a".repeat(64)}`;

test.each([
  ["ubuntu", "ubuntu:latest", "ubuntu", "docker.io/library/ubuntu"],
  ["lab/tool:1.0", "lab/tool:1.0", "lab/tool", "docker.io/lab/tool:1.0"],
  ["localhost:5000/tool", "localhost:5000/tool:latest", "localhost:5000/tool", "localhost:5000/tool"],
  [`quay.io/a/b:1--x_0@${DIGEST}`, "quay.io/a/b:1--x_0", `quay.io/a/b@${DIGEST}`, `quay.io/a/b:1--x_0@${DIGEST}`],
  [`tool@${DIGEST}`, undefined, `tool@${DIGEST}`, `docker.io/library/tool@${DIGEST}`],
])("reads the name %s", (name, ...parts) => {
  expect([tagOf(name), withoutTag(name), qualified(name)]).toEqual(parts);
});

/** Debian's registry on loopback. `publish` puts a new image under the tag, and keeps no copy in the engine. */
async function registry() {
  const folder = tempFolder();
  const config = tempFolder({
    "config.yml": { version: "0.1", storage: { filesystem: { rootdirectory: folder } }, http: { addr: "127.0.0.1:0" } },
  });
  const server = execa("docker-registry", ["serve", join(config, "config.yml")], { reject: false });
  onTestFinished(() => server.kill());
  const address = await new Promise((resolve) =>
    server.stderr.on("data", (chunk) => String(chunk).replace(/listening on ([\d.:]+)/, (_, found) => resolve(found))),
  );
  const tag = `${address}/caller:1.0`;
  return {
    tag,
    async publish() {
      const id = derivedImage([`LABEL build=${randomUUID()}`], { "opt/caller": script('cat "$1" > "$2"') });
      await execa`docker tag ${id} ${tag}`;
      const { stdout } = await execa`docker push ${tag}`;
      await execa`docker rmi --force ${id}`;
      return `${tag}@${/sha256:\w{64}/.exec(stdout)[0]}`;
    },
  };
}

const planOn = (image) =>
  project(({ comparators: [{ tool }] }) => Object.assign(tool, { image, executable: { path: "/opt/caller" } }));

for (const isolation of ["docker", "podman"])
  describeWith([NEEDS.docker, NEEDS[isolation], "docker-registry"], `images, with ${isolation}`, () => {
    const remove = (image) => execa(isolation, ["rmi", "--force", withoutTag(image)], { reject: false });

    test("a tag is locked, and its digest is what gets pulled and run after the tag has moved", async () => {
      const { tag, publish } = await registry();
      const first = await publish();
      const { plan, cwd } = planOn(`${tag}@sha256:${"0".repeat(64)}`);
      const input = { sources: [plan], isolation };
      const imageNow = () => readJson(plan).comparators[0].tool.image;
      const execute = (out) => call("execute", { plan, out: join(cwd, out), isolation });

      expect((await call("images pull", input)).codes).toEqual(["image_unpinned"]);
      expect((await call("images lock", input)).problems).toEqual([]);
      expect(imageNow()).toBe(first);
      await remove(first);
      const second = await publish();
      onTestFinished(() => Promise.all([first, second].map(remove)));
      await call("images lock", input);
      expect(imageNow()).toBe(first);

      expect((await execute("before")).codes).toEqual(["image_missing"]);
      expect((await call("images pull", input)).json).toEqual({ ok: true, images: [{ image: first, pulled: true }] });
      expect((await call("images pull", input)).json.images[0].pulled).toBe(false);
      expect((await execute("after")).problems).toEqual([]);

      await call("images lock", { ...input, update: true });
      expect(imageNow()).toBe(second);
    });

    test("a tag or digest that the registry lacks is named at its place, and the plan stays as it was", async () => {
      const { tag } = await registry();
      for (const [command, image, code] of [
        ["images lock", tag, "image_unresolved"],
        ["images lock", "--not a name", "image_unpinned"],
        ["images pull", `${tag}@${DIGEST}`, "image_pull_failed"],
      ]) {
        const { plan } = planOn(image);
        const before = readText(plan);
        expect((await call(command, { sources: [plan], isolation })).problems).toMatchObject([
          { code, file: plan, line: expect.any(Number) },
        ]);
        expect(readText(plan)).toBe(before);
      }
    });
  });

describeWith([NEEDS.docker, NEEDS.apptainer, "docker-registry"], "images, with apptainer", () => {
  test("a SIF is made from the pinned digest, refused once it has changed, and made again", async () => {
    const { tag, publish } = await registry();
    const image = await publish();
    await publish();
    const [{ plan, cwd }, store] = [planOn(image), tempFolder()];
    const host = () => testHost({ env: { ...process.env, BENCHLOCK_SIF_DIR: store } });
    const pull = (source = plan) => call("images pull", { sources: [source], isolation: "apptainer" }, host());
    const execute = (out) => call("execute", { plan, out: join(cwd, out), isolation: "apptainer" }, host());

    expect((await execute("before")).codes).toEqual(["image_missing"]);
    expect((await pull(planOn(`${tag}@${DIGEST}`).plan)).codes).toEqual(["image_pull_failed"]);
    expect((await pull()).json).toEqual({ ok: true, images: [{ image, pulled: true }] });
    expect((await pull()).json.images[0].pulled).toBe(false);
    expect((await execute("after")).problems).toEqual([]);
    const { sifs } = readJson(cwd, "after/external-validation.manifest.json").isolation;
    const sif = join(store, `${sifs[image]}.sif`);
    expect(sha256(readFileSync(sif))).toBe(sifs[image]);

    const { run } = await testSandbox("apptainer", { host: host(), images: [image] });
    expect((await run("true", { image })).code).toBeUndefined();
    appendFileSync(sif, "\0");
    expect((await run("true", { image })).code).toBe("image_changed");
    expect((await execute("changed")).codes).toEqual(["image_changed"]);
    expect((await pull()).json.images[0].pulled).toBe(true);
    expect((await execute("mended")).problems).toEqual([]);
  });

  test("a sandbox that cannot be made is not taken for a tool's own status", async () => {
    const { run } = await testSandbox("apptainer");
    expect(await run("exit 255")).toMatchObject({ code: "step_failed", exitCode: 255 });
    expect(await run("true", { cwd: "absent" })).toMatchObject({ code: "sandbox_not_made", exitCode: null });
  });
});

describeWith([NEEDS.docker, "docker-registry", "miniwdl"], "a fixture's images", () => {
  test("are evaluated from its inputs, mapped in the settings, and pulled", async () => {
    const { tag, publish } = await registry();
    const pinned = await publish();
    onTestFinished(() => execa("docker", ["rmi", withoutTag(pinned)], { reject: false }));
    const cwd = tempFolder({
      "benchlock.json": { draft_testing: true },
      "task.wdl":
        "version 1.0\ntask T { input { String image } command { true } runtime { docker: image } output { Int n = 1 } }\n",
      "case/fixture.json": {
        ...{ schema: "benchlock.fixture.v1", id: "case", version: "1.0.0", files: [] },
        source: { wdl: "../task.wdl", task: "T" },
        inputs: { image: tag },
        assertions: [{ kind: "value_equals", output: "n", expected: 1 }],
      },
    });
    const input = { sources: [cwd], config: join(cwd, "benchlock.json") };
    expect((await call("images lock", input)).problems).toEqual([]);
    expect(readJson(input.config)).toEqual({ draft_testing: true, images: { [tag]: pinned } });
    expect((await call("images pull", input)).json.images).toEqual([{ image: pinned, pulled: true }]);
  });
});
