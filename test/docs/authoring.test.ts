import { chmodSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { MISTAKEN, testingWorkshop, VALID } from "../support/authoring.ts";
import { CLI } from "../support/cli.ts";
import { example, shell } from "../support/docs.ts";
import { IMAGES, NEEDS } from "../support/engines.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { describeWith } from "../support/tools.ts";

const PAGE = "docs/authoring.md";
const SLOW = { timeout: 300_000 };
const misspelt = (text) => text.replace("count.lines", "count.lnes");

/** Keeps its request, and gives the answer that the test has left for that revision. */
const REPAIR = `#!/usr/bin/env python3
import json, sys
request = json.load(sys.stdin)
json.dump(request, open("request.json", "w"))
print(open(f"answer-{request['revision']}.json").read())
`;

/** A project under the page's settings, whose repair command answers with each of `repairs` in turn. */
async function project(files, repairs = []) {
  const home = tempFolder();
  const json = (text) => JSON.parse(example(PAGE, "json", text).replaceAll("/home/me", home));
  const answers = repairs.map((text, at) => [`answer-${at + 1}.json`, { files: { "main.wdl": text } }]);
  const shop = await testingWorkshop(
    { ...json("store_root"), default_image: IMAGES.samtools },
    { "repair.py": REPAIR, ...Object.fromEntries(answers), ...files },
    join(home, "project"),
  );
  chmodSync(join(shop.cwd, "repair.py"), 0o755);
  const sh = async (text, env) => (await shell(example(PAGE, "sh", text), shop.cwd, env)).stdout;
  /** What an example of one command prints, as JSON. */
  const result = async (text, env) => {
    const line = example(PAGE, "sh", text).replace(/ -- |\n/, " --json$&");
    return JSON.parse((await shell(line, shop.cwd, env)).stdout);
  };
  return { ...shop, json, sh, result };
}

/** The example as a matcher: `…` is any text, and the time left is any number. */
function like(value, key) {
  if (key === "wall_seconds") return expect.any(Number);
  if (typeof value === "string" && value.endsWith("…")) return expect.stringMatching(`^${value.slice(0, -1)}`);
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(like);
  return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, like(it, name)]));
}

describeWith(["miniwdl"], PAGE, () => {
  test("a draft is created, updated, checked and drawn", SLOW, async () => {
    const { cwd, sh, result } = await project({});
    const { draft_id: DRAFT, content_digest: DIGEST } = await result("draft create");
    writeFiles(cwd, { "wdl/main.wdl": VALID });
    await sh("draft update", { DRAFT, DIGEST });
    expect(readText(cwd, "graph.svg")).toContain("count_lines");
  });

  test("an agent's server starts, and its plan waits for a grant", SLOW, async () => {
    const { json, sh } = await project({});
    const { command, args } = json("mcpServers").mcpServers.benchlock;
    expect(command).toBe("benchlock");
    const client = new Client({ name: "tests", version: "1.0.0" });
    const env = { PATH: process.env.PATH };
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, ...args], env }));
    onTestFinished(() => client.close());
    const tool = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
    const objective = "Count the lines.";
    const { plan_digest } = await tool("mission_plan", { objective });
    expect((await tool("mission_start", { objective, plan_digest })).ok).toBe(false);
    expect(await sh("--show", { DIGEST: plan_digest })).toContain(objective);
    expect((await tool("mission_start", { objective, plan_digest })).status).toBe("active");
  });
});

describeWith(["miniwdl", NEEDS.docker], PAGE, () => {
  test("a repair command reads and answers as shown, and its revision passes one test", SLOW, async () => {
    const { cwd, run, json, result } = await project({ "wdl/main.wdl": misspelt(VALID), "wdl/old.wdl": VALID });
    const answer = json('"remove"');
    answer.files["main.wdl"] = answer.files["main.wdl"].replace("…", VALID.slice(VALID.indexOf("\n") + 1));
    writeFiles(cwd, { "answer-1.json": answer });
    const planned = await result("mission plan --from wdl/ -- ");
    const mission = await result("mission run --from wdl/ --approve", { DIGEST: planned.plan_digest });
    const request = like(json("repair-request"));
    expect(readJson(cwd, "request.json")).toEqual({ ...request, files: { ...request.files, "old.wdl": VALID } });
    expect(mission).toMatchObject({ status: "ready_for_isolated_test", success: false });
    const shown = await run("draft show", { draft_id: mission.draft.draft_id, owner: mission.plan.owner });
    expect(shown.json.files.map(({ path }) => path)).toEqual(["main.wdl"]);

    const MISSION = mission.mission_id;
    const { plan_digest: DIGEST } = await result('"$MISSION" --plan', { MISSION });
    expect((await result('"$MISSION" --approve', { MISSION, DIGEST })).status).toBe("PASSED");
  });

  test("a mission repairs until its test passes, and that revision is promoted", SLOW, async () => {
    const { config, sh, result } = await project({ "wdl/main.wdl": misspelt(MISTAKEN) }, [MISTAKEN, VALID]);
    const { plan_digest: DIGEST } = await result("--fixtures tests/ -- ");
    const { status, draft, evidence } = await result("--fixtures tests/ --approve", { DIGEST });
    expect(status).toBe("passed_tests");
    await sh("bundle promote", { DRAFT: draft.draft_id, EVIDENCE: evidence.out });
    expect(readJson(config).allowlist).toMatchObject([{ bundle: "align@1.0.0", images: [IMAGES.samtools] }]);
  });
});
