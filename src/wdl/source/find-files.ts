import { readdirSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../../core/text.ts";

/** The wanted files under a folder, in a fixed order. Hidden folders, `node_modules` and linked folders are passed over. */
export function findFiles(folder: string, wanted: (name: string) => boolean): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? findFiles(path, wanted) : wanted(entry.name) ? [path] : [];
    });
}
