import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, it, vi } from "vitest";
import { removeAbandonedPlaintext } from "../../src/lockbox/private-folder.ts";
import { startAction } from "../support/actions.ts";
import { artifactService } from "../support/artifact-service.ts";
import { start } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { filesHolding, lockbox } from "../support/lockbox.ts";
import { SEQUENCE, script, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const MARKER = "GATTACAGATTACAGATTACAT";
const TRUTH = `${vcf([60, 80, 120], MARKER)}chr1\t121\t${MARKER}\t${SEQUENCE[120]}\t${SEQUENCE[120]}${MARKER}\t.\tPASS\t.\n`;

/** Copies the truth to its output, both streams and its temporary folder, and then does `more`. */
const leaky = (more, edit = () => {}) => ({
  edit(plan) {
    plan.data = "public";
    edit(plan);
  },
  files: {
    "data/truth.vcf": TRUTH,
    "tools/evaluator": script(`cat "$1" | tee "$4.txt" "$TMPDIR/copy" copy; cat "$1" >&2; ${more}`),
  },
});

const matched = (truth) => ({
  edit: (plan) => Object.assign(plan, { data: "public", evaluation: { builtin: "allele-match" } }),
  files: { "data/truth.vcf": truth },
});

const OUTCOMES = {
  "built-in matching": [matched(TRUTH), []],
  success: [leaky("true"), []],
  "an evaluator's failure": [leaky("exit 121"), ["step_failed"]],
  "a file named after the truth": [leaky('touch "$4.$(tail -n 1 "$1" | cut -f 3)"'), ["output_undeclared"]],
  "a timeout": [
    leaky("sleep 600", (plan) => Object.assign(plan.evaluation, { limits: { wall_seconds: 2 } })),
    ["timeout"],
  ],
};

async function begin(options, env = {}) {
  const box = await lockbox({ isolation: "bubblewrap", ...options });
  const [service, tmp] = [await artifactService(), tempFolder()];
  const inputs = {
    plan: "plan.json",
    frozen: await box.freeze(),
    identity: box.identity,
    out: "out",
    "ledger-file": "ledger.jsonl",
  };
  const action = startAction(
    "evaluate",
    { ...inputs, isolation: "bubblewrap" },
    { cwd: box.cwd, env: { ...service.env, TMPDIR: tmp, ...env } },
  );
  const traces = () => filesHolding(MARKER, box.cwd, box.temp, action.temp, tmp);
  const evaluatorIsRunning = () => vi.waitUntil(() => traces().some((path) => path.endsWith("copy.txt")), 60_000);
  return { box, service, action, traces, evaluatorIsRunning };
}

describeWith(["bwrap", "age"], "a marker in the truth", () => {
  it.each(Object.keys(OUTCOMES))("is nowhere but in the sealed archive after %s", async (outcome) => {
    const [options, codes] = OUTCOMES[outcome];
    const { box, service, action, traces } = await begin(options);
    const step = await action.finished;
    expect(step.codes, step.log).toEqual(codes);
    const uploaded = service.files("benchlock-test-run");
    expect(JSON.stringify([step, uploaded])).not.toContain(MARKER);
    expect(step.log).not.toMatch(/\b121\b/);
    expect([traces(), box.openings()]).toEqual([[], 1]);

    const archive = join(box.cwd, "out/evaluation.tar.age");
    const opened = execaSync("age", ["-d", "-i", join(box.vault, "key"), archive], {
      encoding: "latin1",
      stripFinalNewline: false,
    }).stdout;
    expect([opened.includes(MARKER), opened.length]).toEqual([true, 2 ** 20]);
  });

  it("is nowhere after a cancellation, and the opening counts", async () => {
    const { box, action, traces, evaluatorIsRunning } = await begin(leaky("sleep 600"));
    await evaluatorIsRunning();
    action.child.kill("SIGINT");
    const step = await action.finished;
    expect([step.codes, traces(), box.openings()]).toEqual([["cancelled"], [], 1]);
    expect(JSON.stringify(step)).not.toContain(MARKER);
  });

  it("lies in a private folder after a kill, until the post step removes it", async () => {
    const { box, action, traces, evaluatorIsRunning } = await begin(leaky("sleep 600"));
    await evaluatorIsRunning();
    action.child.kill("SIGKILL");
    await action.finished;
    const folder = join(
      action.temp,
      readdirSync(action.temp).find((name) => name.startsWith("benchlock-private-")),
    );
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    expect(traces().filter((path) => !path.startsWith(folder))).toEqual([]);
    expect((await action.post()).exitCode).toBe(0);
    expect([traces(), box.openings()]).toEqual([[], 1]);
  });

  it("is gone from a killed freeze's output folder once abandoned plaintext is removed, and not before", async () => {
    const box = await lockbox({
      files: { "data/reads.txt": MARKER, "tools/caller": script('cat "$1" > "$2"; sleep 600') },
    });
    const out = tempFolder();
    const child = start(["freeze", "plan.json", "--out", out, "--isolation", "bubblewrap"], {
      cwd: box.cwd,
      env: { RUNNER_TEMP: box.temp },
    });
    await vi.waitUntil(() => filesHolding(MARKER, out).length > 0, 60_000);
    expect(await removeAbandonedPlaintext(box.host())).toEqual([]);
    child.kill("SIGKILL");
    await child;
    expect(await removeAbandonedPlaintext(box.host())).toHaveLength(1);
    expect([filesHolding(MARKER, out), readdirSync(box.temp)]).toEqual([[], []]);
  });

  it("is not shown on a laptop either, even when debugging", async () => {
    const box = await lockbox(leaky("exit 1"));
    const args = [
      "evaluate",
      "plan.json",
      "--frozen",
      await box.freeze(),
      "--identity",
      join(box.vault, "key"),
      "--ledger",
      box.ledger,
    ];
    const { exitCode, all } = await start([...args, "--out", "out", "--isolation", "bubblewrap"], {
      cwd: box.cwd,
      all: true,
      env: { BENCHLOCK_DEBUG: "1" },
    });
    expect([exitCode, all.includes("step_failed"), all.includes(MARKER)]).toEqual([1, true, false]);
  });
});
