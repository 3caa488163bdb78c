import { basename, dirname } from "node:path";

const MAX_NAME = 250;
/** A long part between dots is cut by itself, so that a file and its index lose the same letters. */
const MAX_PART = 200;

/**
 * Names that no task's shell can misread. Files from one folder stay neighbours and keep their endings, so that a
 * tool finds an index beside its file. Stems that become alike go to separate folders, so that it finds no other's.
 */
export function stager(): (named: string) => string {
  const folders = new Map<string, number>();
  /** From a folder and a safe stem to the stem as it was spelled. */
  const spellings = new Map<string, string>();
  return (named) => {
    const parts = basename(named).split(".");
    const stems = parts.map((_, index) => parts.slice(0, index + 1).join("."));
    for (let attempt = 0; ; attempt++) {
      const key = `${attempt}:${dirname(named)}`;
      const folder = folders.get(key) ?? folders.size;
      const place = (stem: string) => `${folder}/${safeName(stem)}`;
      if (stems.some((stem) => (spellings.get(place(stem)) ?? stem) !== stem)) continue;
      folders.set(key, folder);
      for (const stem of stems) spellings.set(place(stem), stem);
      return place(basename(named));
    }
  };
}

/** Letters outside ASCII lose their accents or are spelled as code points, so that samples stay told apart. */
function safeName(name: string): string {
  return name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[^\w.+-]/gu, (it) => (it < "\x80" ? "_" : `u${it.codePointAt(0)?.toString(16)}`))
    .replace(/[^.]+/g, (part) => part.slice(-MAX_PART))
    .slice(-MAX_NAME)
    .replace(/^[.-]/, "_");
}
