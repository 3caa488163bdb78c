import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/files.ts";
import { testSandbox } from "../support/sandbox.ts";
import { describeWith } from "../support/tools.ts";

describeWith(["bwrap"], "a sandbox that cannot be set up", () => {
  test.each(["disk", "memory"])("is not taken for a tool that ended with status 1, on %s", async (backing) => {
    const { run } = await testSandbox("bubblewrap");
    const source = join(tempFolder({ input: "" }), "input");
    const withInput = (target) => run("exit 1", { area: { backing }, readOnly: [{ source, target }] });
    expect((await withInput("input")).code).toBe("step_failed");
    // No mount point can be made in a folder that is read-only.
    expect((await withInput("/usr/benchlock-absent/input")).code).toBe("program_not_started");
  });
});
