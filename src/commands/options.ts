import * as z from "zod";
import { EXECUTORS } from "../execution/names.ts";
import { DRIVERS } from "../isolation/drivers/names.ts";
import { described } from "./define.ts";

export const pathSchema = z.string().min(1);

export const outOption = described(pathSchema, "DIR", "The evidence folder to write. It must be absent or empty.");

/** Taken by whatever writes evidence, and handed to its `EvidenceFolder`. */
export const signKeyOption = described(
  pathSchema.optional(),
  "PRIVATE.pem",
  "Sign the evidence with this Ed25519 or P-256 key: a PEM file or, from a CI secret, its text.",
);

/** Taken by whatever starts a tool. */
export const sandboxOptions = {
  isolation: z
    .enum(["auto", ...DRIVERS])
    .default("auto")
    .describe("The sandbox. `auto` tries Docker, Podman, bubblewrap, then Apptainer, and never falls to `none`."),
  executor: z
    .enum(EXECUTORS)
    .default("local")
    .describe("Where steps run: on this machine, or each as a job of a Slurm cluster."),
  profile: z
    .enum(["standard", "strict"])
    .default("standard")
    .describe("`strict` demands cgroup v2, AppArmor and a non-root user; `standard` uses them where present."),
};

/** Give its value to `loadSettings`. */
export const configOption = described(
  pathSchema.optional(),
  "FILE",
  "The operator's settings. Without it, `./benchlock.json` is read when it exists.",
);

export const ownerOption = described(
  z.string().min(1).max(200).optional(),
  "NAME",
  "Whose runs and drafts these are. Without it, the repository in CI and the user elsewhere.",
);
