import { gzipSync } from "node:zlib";
import { execaSync } from "execa";

const BLOCK_BYTES = 0xff00;

/** Compresses with the real `bgzip`, for suites that ask for it. */
export const realBgzip = (input) =>
  Buffer.from(execaSync("bgzip", ["-c"], { input, encoding: "buffer", stripFinalNewline: false }).stdout);

/** A gzip member under BGZF's header, which holds the block's size less one. */
function block(bytes) {
  const member = Buffer.concat([
    Buffer.from("1f8b08040000000000ff0600424302000000", "hex"),
    gzipSync(bytes).subarray(10),
  ]);
  member.writeUInt16LE(member.length - 1, 16);
  return member;
}

/** BGZF for tests that must run where htslib is absent. It ends with the empty block. */
export function bgzip(input) {
  const bytes = Buffer.from(input);
  const starts = Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, index) => index * BLOCK_BYTES);
  return Buffer.concat([...starts.map((at) => block(bytes.subarray(at, at + BLOCK_BYTES))), block("")]);
}
