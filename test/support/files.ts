import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { removeTree } from "../../src/core/tree.ts";

export const ROOT = join(import.meta.dirname, "..", "..");

/** A folder that is removed when the test ends, holding the given files. */
export function tempFolder(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "benchlock-test-")));
  onTestFinished(() => removeTree(folder));
  return writeFiles(folder, files);
}

/** Objects are written as JSON, and a text that starts with `#!` is made executable. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    const data =
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), data, {
      mode: typeof data === "string" && data.startsWith("#!") ? 0o755 : 0o644,
    });
  }
  return folder;
}

export const readText = (...path) => readFileSync(join(...path), "utf8");
export const readJson = (...path) => JSON.parse(readText(...path));
