import { expect, test } from "vitest";
import { readText } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes } from "../../support/wdl.ts";

describeWith(["miniwdl", "bwrap"], "the runtime keys that decide whether a task passed", () => {
  test("are honoured as Cromwell spells them", async () => {
    const table = {
      noisy: ["echo boom >&2", "failOnStderr: true", "step_failed"],
      "noisy-as-text": ["echo boom >&2", 'failOnStderr: "true"', "step_failed"],
      "noisy-allowed": ["echo boom >&2", "failOnStderr: false", "passed"],
      quiet: ["echo fine", "failOnStderr: true", "passed"],
      unreadable: ["true", 'failOnStderr: "maybe"', "wdl_evaluation"],
      listed: ["exit 3", "continueOnReturnCode: [0, 3]", "passed"],
      unlisted: ["exit 4", "continueOnReturnCode: [0, 3]", "step_failed"],
      "zero-unlisted": ["true", "continueOnReturnCode: 3", "step_failed"],
      any: ["exit 4", "continueOnReturnCode: true", "passed"],
      none: ["exit 4", "continueOnReturnCode: false", "step_failed"],
      both: ["echo boom >&2; exit 3", "continueOnReturnCode: 3  failOnStderr: true", "step_failed"],
    };
    const column = (pick) => Object.fromEntries(Object.entries(table).map(([id, row]) => [id, pick(row)]));
    const suite = await fixtureSuite(column(([command, runtime]) => ({ wdl: { command, runtime } })));
    expect(outcomes(await suite.test())).toEqual(column((row) => row[2]));
  }, 60_000);

  test("include maxRetries: each attempt starts afresh, and its logs are kept", async () => {
    const failing = "echo try; ls; touch left; exit 1";
    const suite = await fixtureSuite({
      always: { wdl: { command: failing, runtime: "maxRetries: 2" } },
      endless: { wdl: { command: failing, runtime: "maxRetries: 900" } },
      once: { wdl: { command: failing } },
      passing: { wdl: { runtime: "maxRetries: 2" } },
    });
    const { json } = await suite.test({ out: suite.out });
    const tasks = json.cases.map(({ tasks }) => tasks[0]);
    expect(tasks.map(({ retried }) => retried?.length)).toEqual([2, 10, undefined, undefined]);
    expect(tasks[1].clamped).toEqual({ retries: 900 });
    for (const logs of [...tasks[0].retried, tasks[0].logs])
      expect(readText(suite.out, logs, "stdout.txt")).toBe("try\n");
  }, 60_000);

  test("let a task pass on a later attempt", async () => {
    // Nothing else outlives an attempt, so the task fails until its input is three seconds old.
    const command = "age=$(( $(date +%s) - $(stat -c %Y ~{write_lines([])}) )); sleep 1; test $age -ge 3";
    const suite = await fixtureSuite({ flaky: { wdl: { command, runtime: "maxRetries: 5" } } });
    const [{ status, tasks }] = (await suite.test()).json.cases;
    expect(status).toBe("passed");
    expect(tasks[0].retried.length).toBeGreaterThan(0);
  }, 60_000);
});
