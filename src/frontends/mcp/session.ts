import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type * as z from "zod";
import { problem } from "../../authoring/codes.ts";
import { noteRequest, spendGrant } from "../../authoring/grants.ts";
import { newTestFolder } from "../../authoring/testing.ts";
import { type Command, invoke, parseInput, type Result, resultOfError } from "../../commands/define.ts";
import type mcp from "../../commands/draft/mcp.ts";
import { openStore } from "../../commands/draft/options.ts";
import { type Digest, digestOf } from "../../core/digest.ts";
import { formatDocument } from "../../core/document.ts";
import type { Host } from "../../core/host.ts";
import { fail } from "../../core/problems.ts";
import { shellLine } from "../../core/text.ts";
import { removeTree } from "../../core/tree.ts";
import { renderTerminal, unpainted } from "../../report/terminal.ts";
import { loadSettings, type Settings } from "../../wdl/settings.ts";
import { type Exposure, OPERATOR_FIELDS } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export type ServerOptions = z.output<typeof mcp.input>;

export interface Tool {
  exposure: Exposure;
  command: Command;
  schema: z.ZodObject;
}

/** What the operator chose when starting the server. It turns an agent's arguments into a command's input. */
export class Session {
  readonly #options: ServerOptions;
  readonly #settings: Settings;
  readonly #workspace: Workspace;

  constructor(options: ServerOptions) {
    this.#options = options;
    this.#settings = loadSettings(options.config);
    this.#workspace = new Workspace(options.workspace, {
      ...this.#settings,
      store_root: options.store ?? this.#settings.store_root,
    });
  }

  async call(tool: Tool, args: unknown, base: Host): Promise<Result> {
    // What an agent reads may leave the machine, as a CI log does: no tool output from patient data.
    const host = { ...base, ci: true, toolOutput() {}, agent: { mayRead: this.#workspace.mayRead } };
    const scratch = tool.exposure.document && mkdtempSync(join(tmpdir(), "benchlock-mcp-"));
    try {
      this.#requireSameSettings();
      const input = this.#input(tool, parseInput(tool.schema, args, String), host, scratch);
      if (input.approve) {
        // A call that could never run costs no grant.
        parseInput(tool.command.input, input, String);
        spendGrant(openStore(this.#options, host), input.approve as Digest);
      }
      const result = await invoke(tool.command, input, host, String);
      return tool.exposure.effect === "plans" ? this.#request(result, host) : result;
    } catch (error) {
      return resultOfError(error, host);
    } finally {
      if (scratch) removeTree(scratch);
    }
  }

  /** An agent that can edit the project must not be able to edit its own allowlist. */
  #requireSameSettings(): void {
    if (digestOf(loadSettings(this.#options.config)) === digestOf(this.#settings)) return;
    const hint = "Ask a person to review the change, and to restart the server.";
    fail(problem("settings_changed", "The settings have changed since the server started.", { hint }));
  }

  #input(
    { exposure, command }: Tool,
    { plan_digest, ...input }: Record<string, unknown>,
    host: Host,
    scratch?: string,
  ) {
    for (const [field, kind] of Object.entries(exposure.paths ?? {})) {
      const given = input[field] as string | string[];
      const admit = (path: string) => this.#workspace.admit(path, kind);
      input[field] = Array.isArray(given) ? given.map(admit) : admit(given);
    }
    if (exposure.document && scratch) {
      const file = join(scratch, "inputs.json");
      const given = input[exposure.document];
      writeFileSync(file, typeof given === "string" ? given : formatDocument(given));
      input[exposure.document] = file;
    }
    for (const field of OPERATOR_FIELDS) if (field in command.input.shape) input[field] = this.#options[field];
    if (exposure.keepsEvidence) input.out = newTestFolder(this.#settings, this.#options.owner ?? host.owner);
    if (exposure.effect === "granted") input.approve = plan_digest;
    return { ...input, ...exposure.fixed };
  }

  #request(result: Result, host: Host): Result {
    const digest = result.output?.plan_digest as Digest | undefined;
    if (!result.ok || !digest || !result.report) return result;
    noteRequest(openStore(this.#options, host), digest, renderTerminal(result.report, unpainted));
    const flags = (["config", "store", "owner"] as const).flatMap((name) => {
      const value = name === "config" ? this.#settings.file : this.#options[name];
      return value === undefined ? [] : [`--${name}`, name === "owner" ? value : resolve(value)];
    });
    const approval_command = shellLine(["benchlock", "approve", digest, ...flags]);
    return { ...result, output: { ...result.output, approval_command } };
  }
}
