import type { Sha256 } from "../../core/digest.ts";
import type { JsonPath } from "../../core/json.ts";
import { formatPath } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import type { ToolUse } from "./commands.ts";
import type { Input, Sealable } from "./schema.ts";
import type { Location, PinnedFile, Slot } from "./tool-schema.ts";
import { isSlot } from "./tool-schema.ts";

/** A file that a plan names. */
export interface PlanFile<Source = Location | Slot> {
  /** Its place in the plan, as text: `inputs.reads.sidecars[0]`. */
  id: string;
  at: JsonPath;
  kind: "input" | "sidecar" | "executable" | "artifact" | "callset" | "sealed";
  /** Names it in messages, with no host path. */
  label: string;
  source: Source;
  /** A slot has no pin. */
  sha256?: Sha256;
  /** The input that it is, or lies beside. */
  input?: string;
  /** How it is parsed while it is hashed. */
  format?: "fasta" | "bed";
  sealed?: PlanFile<Location> & { mac: Sha256 };
}

/** An input or one of its sidecars. */
export interface InputFile extends PlanFile<Location> {
  sha256: Sha256;
  input: string;
}

export const fileId: (at: JsonPath) => string = formatPath;

/** An input, then its sidecars, which share its root unless they name their own. */
export function filesOfInput(id: string, input: Input, format: PlanFile["format"]): [InputFile, ...InputFile[]] {
  const describe = (pin: Sealable, kind: PlanFile["kind"], label: string, at: JsonPath, inherited?: string) => {
    const placed = ({ path, root = inherited, sha256 }: PinnedFile, place: JsonPath) => ({
      ...{ id: fileId(place), at: place, input: id },
      ...{ source: { path, root }, sha256 },
    });
    const sealed: PlanFile["sealed"] = pin.sealed && {
      ...placed(pin.sealed, [...at, "sealed"]),
      ...{ kind: "sealed", label: `${label}, sealed`, mac: pin.sealed.mac },
    };
    return { ...placed(pin, at), kind, label, sealed };
  };
  return [
    { ...describe(input, "input", `Input ${quote(id)}`, ["inputs", id]), format },
    ...(input.sidecars ?? []).map((pin, index) =>
      describe(pin, "sidecar", `Sidecar ${quote(pin.path)}`, ["inputs", id, "sidecars", index], input.root),
    ),
  ];
}

/** An image holds its own executable. */
export function filesOfTool({ tool: { image, executable, artifacts = {} }, at }: ToolUse): PlanFile[] {
  const describe = (source: (Location & { sha256?: Sha256 }) | Slot, kind: PlanFile["kind"], place: JsonPath) => ({
    ...{ id: fileId(place), at: place, kind, label: formatPath(place), source },
    sha256: isSlot(source) ? undefined : source.sha256,
  });
  return [
    ...(image ? [] : [describe(executable, "executable", [...at, "executable"])]),
    ...Object.entries(artifacts).map(([name, pin]) => describe(pin, "artifact", [...at, "artifacts", name])),
  ];
}
