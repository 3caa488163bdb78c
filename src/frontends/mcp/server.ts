import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { type Command, resultOfError, toJson } from "../../commands/define.ts";
import { COMMANDS } from "../../commands/index.ts";
import type { Host } from "../../core/host.ts";
import { VERSION } from "../../core/version.ts";
import { type Installation, invocation } from "../host.ts";
import { Calls } from "./calls.ts";
import { toolSchema } from "./schema.ts";
import { type ServerOptions, Session, type Tool } from "./session.ts";
import { TOOLS } from "./tools.ts";

const SKILL = "skill://wdl-authoring/SKILL.md";
const INSTRUCTIONS = `Write, repair, test and run WDL within bounds that a person approves. Read ${SKILL} before you start a mission. A planning tool gives an approval_command: show it to the person, and never run it yourself.`;

const waitSchema = z.strictObject({
  job: z.string().describe("From an answer with `finished: false`."),
  cancel: z.boolean().default(false).describe("Stop the job first."),
});

/** Serves until the client leaves or a signal comes, then cancels whatever is still going. */
export async function serve(installation: Installation, host: Host, given: object): Promise<void> {
  const options = given as ServerOptions;
  const session = new Session(options);
  const calls = new Calls(options.wait);
  const tools = await loadTools();
  const perform = async (tool: Tool, args: unknown, signal: AbortSignal) =>
    toJson(await session.call(tool, args ?? {}, { ...host, ...invocation(installation, signal) }));

  const left = Promise.race([once(process.stdin, "end"), once(process.stdin, "close"), once(host.signal, "abort")]);
  const connection = serveStdio(() => {
    const server = new McpServer({ name: "benchlock", version: VERSION }, { instructions: INSTRUCTIONS });
    for (const [name, tool] of tools)
      server.registerTool(name, describe(tool), async (args, { mcpReq }) =>
        reply(await calls.start((signal) => perform(tool, args, signal), mcpReq.signal)),
      );
    const waiting = { description: "Wait for a call that has not finished, or cancel it.", inputSchema: waitSchema };
    server.registerTool("job_wait", waiting, async ({ job, cancel }) =>
      reply(await calls.wait(job, cancel).catch((error) => toJson(resultOfError(error, host)))),
    );
    const about = { description: "How to write, repair and test WDL with these tools.", mimeType: "text/markdown" };
    server.registerResource("wdl-authoring", SKILL, about, () => ({
      contents: [
        { uri: SKILL, text: readFileSync(join(host.installRoot, "skills", "wdl-authoring", "SKILL.md"), "utf8") },
      ],
    }));
    return server;
  });
  await left;
  await calls.close();
  await connection.close();
}

export function loadTools(): Promise<[name: string, tool: Tool][]> {
  return Promise.all(
    Object.entries(TOOLS).map(async ([name, exposure]): Promise<[string, Tool]> => {
      const command = (await COMMANDS[exposure.command]?.())?.default as Command;
      return [name, { exposure, command, schema: toolSchema(exposure, command) }];
    }),
  );
}

function describe({ exposure, command, schema }: Tool) {
  // The session checks the arguments, so that a mistake comes back as problems with codes, like any other.
  const inputSchema: StandardSchemaWithJSON = {
    "~standard": { ...schema["~standard"], validate: (value) => ({ value }) },
  };
  const needs = exposure.effect === "granted" ? " It spends a person's grant." : "";
  return {
    description: `${exposure.summary ?? command.summary}.${needs}`,
    inputSchema,
    annotations: { readOnlyHint: ["reads", "plans"].includes(exposure.effect), openWorldHint: false },
  };
}

function reply(answer: Record<string, unknown>): CallToolResult {
  const text = JSON.stringify(answer);
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text), isError: answer.ok === false };
}
