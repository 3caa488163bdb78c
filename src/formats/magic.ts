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

/** `start` is that of a file's text, once gzip has been taken off. */
export function refuseOtherCompression(start: Buffer): void {
  const refuse = (message: string, hint: string) => fail(problem("compression_unsupported", message, { hint }));
  const hex = start.toString("hex", 0, 10);
  if (hex.startsWith("1f8b08")) refuse("The file is compressed twice.", "Unpack it once: gzip -dc OLD > NEW.gz");
  // GNU's mark and POSIX's both end in a zero byte, which no text has.
  if (/^ustar {0,2}\0/.test(start.toString("latin1", 257, 265)))
    refuse("The file is a tar archive.", "Unpack it with tar -xf, and name the file that it holds.");
  for (const [name, magic, unpack] of OTHER_COMPRESSIONS) {
    if (!magic.test(hex)) continue;
    const hint = `Only gzip and BGZF are read. Convert it: ${unpack} OLD | bgzip > NEW.gz`;
    refuse(`The file is compressed with ${name}.`, hint);
  }
}
