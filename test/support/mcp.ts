import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { CLI } from "./cli.ts";

/** The official client, on a server that it starts in `cwd`. `tool` gives an answer with its problems' `codes`. */
export async function connect(cwd, { args = [], isolation = "bubblewrap", ...options } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", "--isolation", isolation, "--owner", "tests", ...args],
    cwd,
    env: process.env,
  });
  const client = new Client({ name: "tests", version: "1.0.0" }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function tool(name, input = {}) {
    const { structuredContent: answer, isError } = await client.callTool({ name, arguments: input });
    return { ...answer, isError, codes: (answer.problems ?? []).map(({ code }) => code) };
  }
  return { client, tool, pid: transport.pid };
}

export const MISSION = ["mission_plan", "mission_start"];

/** Plans, has a person grant the digest, and goes ahead. */
export async function approved({ tool }, { run }, [planning, doing], input = {}) {
  const { plan_digest } = await tool(planning, input);
  await run("approve", { digest: plan_digest });
  return tool(doing, { ...input, plan_digest });
}
