import { execaSync } from "execa";

/** Compresses with the real `bgzip`. */
export const bgzip = (input) =>
  Buffer.from(execaSync("bgzip", ["-c"], { input, encoding: "buffer", stripFinalNewline: false }).stdout);
