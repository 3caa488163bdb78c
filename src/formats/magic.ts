import { fail } from "../core/problems.ts";
import { problem } from "./codes.ts";

/** How files start, in hexadecimal, and the command that unpacks them. */
const OTHER_COMPRESSIONS = [
  ["xz", /^fd377a585a00/, "xz -dc"],
  // `BZh` and a digit could be a contig's name, so the mark of the first block, or of the end, must follow.
  ["bzip2", /^425a683[1-9](314159265359|177245385090)/, "bzip2 -dc"],
  // pzstd starts with a frame that readers skip.
  ["zstd", /^(28b52ffd|5.2a4d18)/, "zstd -dc"],
  ["zip", /^504b(0304|0506|0708)/, "unzip -p"],
] as const;

/** `BCF` and a version, which is a byte that no text has. A contig's name can start with those letters too. */
export function isBcf(bytes: Uint8Array, at = 0): boolean {
  return bytes[at] === 0x42 && bytes[at + 1] === 0x43 && bytes[at + 2] === 0x46 && bytes[at + 3]! <= 4;
}

export function refuseOtherCompression(start: Buffer): void {
  const hex = start.toString("hex", 0, 10);
  for (const [name, magic, unpack] of OTHER_COMPRESSIONS) {
    if (!magic.test(hex)) continue;
    const hint = `Only gzip and BGZF are read. Convert it: ${unpack} OLD | bgzip > NEW.gz`;
    fail(problem("compression_unsupported", `The file is compressed with ${name}.`, { hint }));
  }
}
