import { type Driver, isRoot, type Notes, toolUser } from "../driver.ts";
import { endProcessesUnder } from "../processes.ts";
import { startChild } from "./child.ts";

/** How long output may stay open after the tool's end. Only a child that hid from both ways of ending it holds it. */
const STRAGGLER_MS = 1000;

/** No sandbox: the tool is a supervised child with a fixed environment, and can do whatever its user can. */
export function openNone(notes: Notes): Driver {
  return {
    name: "none",
    version: null,
    enforces: isRoot() ? [] : ["non_root_user"],
    user: toolUser(),
    sharesAccess: true,
    async start(launch) {
      const child = await startChild(launch, launch);
      if (child.pid !== undefined) notes.addLeader(child.pid);
      const exited = child.exited.then(async (exit) => {
        await endProcessesUnder(launch.home);
        // The immediate comes after a poll, so a busy event loop loses nothing that is already in the pipes.
        const letGo = () => setImmediate(() => [child.stdout, child.stderr].map((stream) => stream.destroy()));
        setTimeout(letGo, STRAGGLER_MS).unref();
        return exit;
      });
      return { ...child, exited, pid: async () => child.pid };
    },
    async close() {},
  };
}
