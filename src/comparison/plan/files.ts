import { dirname, isAbsolute, join } from "node:path";
import type { Sha256 } from "../../core/digest.ts";
import { formatPath, type JsonPath } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import type { ToolUse } from "./commands.ts";
import type { Input, Sealable } from "./schema.ts";
import { isSlot, type Location, type Slot, type Tool } from "./tool-schema.ts";

/** A file that a plan names. */
export interface PlanFile<Source = Location | Slot> {
  /** Its place in the plan, as text: `inputs.reads.sidecars[0]`. */
  id: string;
  at: JsonPath;
  kind: "input" | "sidecar" | "stratum" | "executable" | "artifact" | "wdl" | "callset" | "sealed";
  /** Names it in messages, with no host path. */
  label: string;
  source: Source;
  /** A slot has no pin. */
  sha256?: Sha256;
  /** The input that it is, or lies beside. */
  input?: string;
  /** How it is parsed while it is hashed. */
  format?: "fasta" | "bed" | "strata";
  sealed?: PlanFile<Location> & { mac: Sha256 };
}

/** An input, one of its sidecars, or a BED that it lists. */
export interface InputFile extends PlanFile<Location> {
  sha256: Sha256;
  input: string;
}

export const fileId: (at: JsonPath) => string = formatPath;

export function planFile<Source>(
  kind: PlanFile["kind"],
  label: string,
  at: JsonPath,
  source: Source,
): PlanFile<Source> {
  return { id: fileId(at), at, kind, label, source };
}

/** An input, then its sidecars and the BEDs that it lists, which share its root unless they name their own. */
export function filesOfInput(id: string, input: Input, format: PlanFile["format"]): [InputFile, ...InputFile[]] {
  const describe = (
    kind: PlanFile["kind"],
    label: string,
    at: JsonPath,
    pin: Sealable,
    shared?: string,
  ): InputFile => ({
    ...planFile(kind, label, at, { path: pin.path, root: pin.root ?? shared }),
    input: id,
    sha256: pin.sha256,
    sealed: pin.sealed && {
      ...describe("sealed", `${label}, sealed`, [...at, "sealed"], pin.sealed, shared),
      mac: pin.sealed.mac,
    },
  });
  return [
    { ...describe("input", `Input ${quote(id)}`, ["inputs", id], input), format },
    ...(input.sidecars ?? []).map((pin, index) =>
      describe("sidecar", `Sidecar ${quote(pin.path)}`, ["inputs", id, "sidecars", index], pin, input.root),
    ),
    ...Object.entries(input.beds ?? {}).map(([name, pin]): InputFile => {
      const placed = { ...besideTable(input, pin), sealed: pin.sealed && besideTable(input, pin.sealed) };
      const label = `Stratification ${quote(name)}`;
      return { ...describe("stratum", label, ["inputs", id, "beds", name], placed, input.root), format: "bed" };
    }),
  ];
}

function besideTable<File extends Location>(table: Location, file: File): File {
  return isAbsolute(file.path) || file.root ? file : { ...file, path: join(dirname(table.path), file.path) };
}

/** An image holds its own executable. */
export function filesOfTool({ tool: { image, executable, artifacts = {} }, at }: ToolUse): PlanFile[] {
  const describe = (kind: PlanFile["kind"], place: JsonPath, source: Tool["executable"]): PlanFile => ({
    ...planFile(kind, formatPath(place), place, source),
    sha256: isSlot(source) ? undefined : source.sha256,
  });
  return [
    ...(image ? [] : [describe("executable", [...at, "executable"], executable)]),
    ...Object.entries(artifacts).map(([name, pin]) => describe("artifact", [...at, "artifacts", name], pin)),
  ];
}
