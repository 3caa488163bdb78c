import * as z from "zod";
import { grantSchema, readGrant, revokeGrant, writeGrant } from "../../authoring/grants.ts";
import { digestSchema } from "../../core/schemas.ts";
import { facts } from "../../report/model.ts";
import { defineCommand, described } from "../define.ts";
import { openStore, storeOptions } from "../draft/options.ts";

const TITLES = {
  none: "Not granted",
  granted: "Granted for one use",
  spent: "The grant has been used",
  revoked: "The grant is revoked",
};

export default defineCommand({
  summary: "Let an agent use one plan's digest, once",
  positional: ["digest"],
  input: z
    .strictObject({
      digest: described(digestSchema, "DIGEST", "The digest of a mission, a test or a run that the agent planned."),
      show: z.boolean().default(false).describe("Only show the plan and the state of its grant."),
      revoke: z.boolean().default(false).describe("Take back a grant that has not been used."),
      minutes: described(z.number().positive().max(10_080).default(60), "N", "How long the grant lasts."),
      ...storeOptions,
    })
    .refine(({ show, revoke }) => !(show && revoke), "Give --show or --revoke, not both."),
  output: grantSchema,
  run({ digest, show, revoke, minutes, ...input }, host) {
    const store = openStore(input, host);
    if (show) return readGrant(store, digest);
    return revoke ? revokeGrant(store, digest) : writeGrant(store, digest, minutes);
  },
  view: ({ state, digest, expires_at, request }) => ({
    outcome: state === "granted" ? "pass" : "neutral",
    title: TITLES[state],
    blocks: [
      facts({ Digest: digest, Until: state === "granted" ? expires_at : undefined }),
      request
        ? { kind: "code", title: "The agent's plan", text: request }
        : { kind: "text", text: "No agent has planned this digest with this store and owner." },
    ],
  }),
});
