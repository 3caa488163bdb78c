import * as fs from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { removeTree } from "../../core/tree.ts";
import { openFolder } from "../../files/stage.ts";
import { liveTree } from "../../isolation/live-tree.ts";

/** The names in a task's folder, which miniwdl fixes. */
export const [WORK, COMMAND, STDOUT, STDERR] = ["work", "command", "stdout.txt", "stderr.txt"];

/** An input of a task: where it lies on the host, and where in the work folder the task finds it. */
export interface PlacedInput {
  source: string;
  /** Relative to the work folder. */
  path: string;
}

/** Gives a task its own writable copies, which it can hard-link to. */
export function copyInputs(work: string, inputs: readonly PlacedInput[]): void {
  for (const { source, path } of inputs) {
    fs.cpSync(source, join(work, path), { recursive: true, dereference: true, mode: fs.constants.COPYFILE_FICLONE });
  }
}

/**
 * Makes a finished task's folder mean on the host what it meant in the sandbox, and nothing more. Inputs take the place
 * of their empty mount points. Links within the folder become relative. Any other link is pointed at `outside`, an
 * existing file, so that miniwdl refuses it as an output where it would pass over a broken link in silence.
 */
export function settleWorkFolder(work: string, seenAs: string, mounted: readonly PlacedInput[], outside: string): void {
  const aliases = [{ source: seenAs, path: "" }, { source: work, path: "" }, ...mounted];
  const links = openUp(work);
  for (const link of links) {
    const written = fs.readlinkSync(link);
    const target = resolve(dirname(link.toString()), written);
    const alias = (isAbsolute(written) ? aliases : mounted).find(({ source }) => isWithin(source, target));
    if (alias) repoint(link, join(work, alias.path, relative(alias.source, target)));
  }
  for (const input of mounted) restore(work, input);
  for (const link of links) if (leadsOut(work, link)) repoint(link, outside);
}

/** Lets the controller and later tasks read all of it, whoever they run as. Returns its links. */
function openUp(work: string): Buffer[] {
  const links: Buffer[] = [];
  for (const { path, stats } of liveTree(work)) {
    if (stats.isSymbolicLink()) links.push(path);
    else fs.chmodSync(path, stats.isDirectory() || stats.mode & 0o100 ? 0o755 : 0o644);
  }
  return links;
}

function restore(work: string, { source, path }: PlacedInput): void {
  const place = join(work, path);
  // A task can move the folder of its inputs away and leave a link in its place, which must not be written through.
  if (realPath(dirname(place)) !== dirname(place)) return;
  removeTree(place);
  linkTree(source, place);
}

/** A folder can hold a whole genome, so its files are never copied. */
function linkTree(source: string, place: string): void {
  if (fs.statSync(source).isDirectory()) {
    openFolder(place);
    for (const name of fs.readdirSync(source)) linkTree(join(source, name), join(place, name));
  } else fs.linkSync(fs.realpathSync.native(source), place);
}

function leadsOut(work: string, link: Buffer): boolean {
  if (!fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const target = fs.readlinkSync(link);
  return isAbsolute(target) || !isWithin(work, realPath(link) ?? resolve(dirname(link.toString()), target));
}

function realPath(path: string | Buffer): string | undefined {
  return fs.existsSync(path) ? fs.realpathSync.native(path) : undefined;
}

function repoint(link: Buffer, target: string): void {
  fs.unlinkSync(link);
  fs.symlinkSync(relative(dirname(link.toString()), target) || ".", link);
}
