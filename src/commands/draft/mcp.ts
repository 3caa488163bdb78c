import * as z from "zod";
import { problem } from "../../core/codes.ts";
import { fail } from "../../core/problems.ts";
import { defineCommand, described } from "../define.ts";
import { pathSchema, sandboxOptions } from "../options.ts";
import { storeOptions } from "./options.ts";

export default defineCommand({
  summary: "Serve the authoring, test and run commands to an agent, over MCP on standard input and output",
  input: z.strictObject({
    workspace: described(
      pathSchema.optional(),
      "DIR",
      "The one folder whose WDL, bundles and fixtures the agent may name. Without it, the settings' folder or else this one.",
    ),
    wait: described(
      z.number().nonnegative().max(86_400).default(45),
      "SECONDS",
      "A call that takes longer goes on as a job.",
    ),
    ...sandboxOptions,
    ...storeOptions,
  }),
  output: z.object({}),
  async run(input, { serveAgent }) {
    if (!serveAgent) fail(problem("usage", "Only the command line can serve MCP."));
    await serveAgent(input);
    return {};
  },
  view: () => ({ outcome: "neutral", title: "The agent has left", blocks: [], plain: "" }),
});
