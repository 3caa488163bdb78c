import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../support/commands.ts";
import { readText, writeFiles } from "../../support/files.ts";
import { callingWdl, pipeline, pipelineProject } from "../../support/pipeline.ts";
import { caller, script } from "../../support/plans.ts";
import { UUID } from "../../support/resuming.ts";
import { describeWith } from "../../support/tools.ts";

/** `stamp` writes something new each time that it runs, and `finish` first runs `command`. */
const twoTasks = (command) => `version 1.1
workflow w {
  input { File reads }
  call stamp { input: reads }
  call finish { input: calls = stamp.calls }
  output { File vcf = finish.vcf }
}
task stamp {
  input { File reads }
  command <<< sed "s/=caller/=$(${UUID})/" '~{reads}' > calls.vcf >>>
  output { File calls = "calls.vcf" }
}
task finish {
  input { File calls }
  command <<< ${command}; cp '~{calls}' final.vcf >>>
  output { File vcf = "final.vcf" }
}`;

describeWith(["miniwdl", "bwrap"], "a workflow as a comparator", () => {
  test.each(["bubblewrap", "none"])("under %s repeats only the tasks that changed", async (isolation) => {
    const { cwd, input } = pipelineProject({ files: { "main.wdl": twoTasks("exit 3") } });
    async function run(out, ...reuse) {
      const given = { ...input, isolation, out: join(cwd, out), reuse: reuse.map((it) => join(cwd, it)) };
      const { codes, json } = await call("execute", given);
      return [codes, json.callsets[0].tasks.filter(({ reused }) => reused).map(({ call }) => call)];
    }
    expect(await run("failed")).toEqual([["step_failed"], []]);
    writeFiles(cwd, { "main.wdl": twoTasks("true") });
    expect(await run("mended", "failed")).toEqual([[], ["stamp"]]);
    expect(await run("again", "mended")).toEqual([[], ["finish", "stamp"]]);
    expect(readText(cwd, "again/workflows/wf/outputs/vcf/final.vcf")).toBe(
      readText(cwd, "failed/workflows/wf/tasks/stamp/work/calls.vcf"),
    );
  });

  test("is stopped when a comparator beside it fails", async () => {
    const { input } = pipelineProject({
      files: { "main.wdl": callingWdl({ command: "sleep 600" }), "tools/caller": script("sleep 3; exit 3") },
      edit: (plan) => Object.assign(plan, { comparators: [pipeline(), caller("copy", { limits: { cpus: 0.5 } })] }),
    });
    expect((await call("execute", input)).codes).toEqual(["step_failed"]);
  });
});
