import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { parseLedger } from "../../src/lockbox/ledger/entries.ts";
import { ACT, act, commit, git } from "../support/act.ts";
import { runAction } from "../support/actions.ts";
import { artifactService } from "../support/artifact-service.ts";
import { example } from "../support/docs.ts";
import { ROOT, readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { lockbox, mustCall, newKey } from "../support/lockbox.ts";
import { NA12878, na12878 } from "../support/na12878.ts";
import { caller } from "../support/plans.ts";
import { github } from "../support/pull-requests.ts";
import { describeWith } from "../support/tools.ts";

describe("the evaluate action", () => {
  const inputsFor = (box) => ({
    plan: "plan.json",
    identity: box.identity,
    "ledger-file": "ledger.jsonl",
    isolation: "none",
  });

  it.each([
    ["pull_request", {}],
    ["pull_request_target", {}],
    ["workflow_run", { workflow_run: { event: "pull_request" } }],
    ["issue_comment", { issue: { pull_request: {} } }],
  ])("opens nothing for %s", async (name, event) => {
    const box = await lockbox({ files: { "event.json": JSON.stringify(event) } });
    const env = { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: join(box.cwd, "event.json") };
    const { codes } = await runAction(
      "evaluate",
      { ...inputsFor(box), frozen: await box.freeze() },
      { cwd: box.cwd, env },
    );
    expect([codes, box.openings()]).toEqual([["pull_request_refused"], 0]);
  });

  it("gives git the job's token in place of the checkout's, and opens nothing when the ledger is out of reach", async () => {
    const box = await lockbox();
    const sent = [];
    const service = await artifactService({ rest: ({ headers }) => void sent.push(headers.authorization) });
    await git(box.cwd, "init");
    await git(box.cwd, "remote", "add", "origin", `${service.url}/lab/pipeline`);
    await git(box.cwd, "config", `http.${service.url}/.extraheader`, "Authorization: Basic kept");
    const inputs = { ...inputsFor(box), "ledger-file": "", frozen: await box.freeze(), token: "job-token" };
    const { codes } = await runAction("evaluate", inputs, { cwd: box.cwd, env: { GITHUB_SERVER_URL: service.url } });
    expect([codes, sent]).toEqual([["ledger_unreachable"], [`Basic ${btoa("x-access-token:job-token")}`]]);
  });

  it("gets no part that a pull request sealed to a key of its own, unless a maintainer accepts that key", async () => {
    const box = await lockbox();
    const [base, hub] = [await commit(box.cwd), await github()];
    const freeze = (inputs) =>
      runAction(
        "freeze",
        { plan: "plan.json", isolation: "none", ...inputs },
        { cwd: box.cwd, env: hub.pullRequest(base) },
      );
    const { recipient } = await newKey();
    box.change((plan) => plan.lockbox.recipients.push(recipient));
    const refused = await freeze();
    expect([refused.codes, hub.service.artifacts]).toEqual([["plan_changed"], []]);
    expect((await freeze({ accept: /adds (sha256:\w+)/.exec(refused.log)[1] })).exitCode).toBe(0);
    box.change((plan) => Object.assign(plan, { data: "public" }).lockbox.recipients.pop());
    expect((await freeze()).exitCode).toBe(0);
    const uploaded = hub.service.artifacts.map(({ name }) => hub.service.files(name));
    expect([uploaded.length, JSON.stringify(uploaded).includes("#CHROM")]).toEqual([2, false]);
  });

  it("takes the parts that freeze uploaded, and with `expect` needs every one's digest", async () => {
    const box = await lockbox({ edit: (plan) => plan.comparators.push(caller("second")) });
    const options = { cwd: box.cwd, env: (await artifactService()).env };
    const freeze = async (only) =>
      (await runAction("freeze", { plan: "plan.json", only, isolation: "none" }, options)).outputs.part;
    const [first, second] = await Promise.all([freeze("copy"), freeze("second")]);
    const { outputs: documented } = parse(example("docs/lockbox.md", "yaml", "part-1")).freeze;
    const { steps } = parse(readText(ROOT, "templates/benchlock-lockbox.yml")).jobs.freeze;
    expect(Object.values(documented)).toEqual(
      [1, 2].map((number) => `\${{ matrix.number == ${number} && steps.${steps.at(-1).id}.outputs.part || '' }}`),
    );
    const [one, two] = Object.keys(documented);
    const evaluate = (outputs) =>
      runAction("evaluate", { ...inputsFor(box), expect: JSON.stringify(outputs, null, 2) }, options);
    const ofAnotherPlan = `benchlock-other-frozen-copy=sha256:${"0".repeat(64)}`;
    expect((await evaluate({ [one]: first, [two]: "" })).codes).toEqual(["frozen_unexpected"]);
    expect((await evaluate({ [one]: first, [two]: second, ofAnotherPlan })).outputs).toMatchObject({
      reused: "false",
      "openings-left": "2",
    });
  });
});

/** Two plans on NA12878's reads. The second's truth lacks some variants, so that its counts are its own. */
async function twoSamples() {
  const cwd = na12878();
  const truth = readText(cwd, "data/NA12878.chr22.tiny.giab.vcf");
  writeFiles(cwd, { "data/second.vcf": `${truth.trim().split("\n").slice(0, -3).join("\n")}\n` });
  const plans = {};
  for (const run_id of ["first", "second"]) {
    const plan = { ...readJson(cwd, "plan.json"), run_id, evaluation: { builtin: "allele-match" } };
    plan.gate = { thresholds: [{ type: "snv", metric: "recall", min: 0.99 }] };
    if (run_id === "second") plan.inputs.truth.path = "data/second.vcf";
    for (const input of Object.values(plan.inputs)) input.path = `../${input.path}`;
    plans[run_id] = join(writeFiles(cwd, { [`lockbox/${run_id}.json`]: plan }), `lockbox/${run_id}.json`);
    await mustCall("pin", { file: plans[run_id], isolation: "bubblewrap" });
  }
  return { cwd, plans };
}

describeWith([...NA12878, "bwrap", ...ACT], "the scheduled workflow under act", () => {
  it("gives two samples and two real callers the counts of a plain execute", { timeout: 400_000 }, async () => {
    const { cwd, plans } = await twoSamples();
    const [origin, { identity, recipient }] = [tempFolder(), await newKey()];
    await git(origin, "init", "--bare");
    await git(cwd, "init", "--initial-branch=main");
    await git(cwd, "remote", "add", "origin", origin);
    const plain = {};
    const plaintext = [];
    for (const [id, plan] of Object.entries(plans)) {
      plain[id] = (await mustCall("execute", { plan, out: tempFolder(), isolation: "bubblewrap" })).rows;
      const ledger = { ledger: "ledger.jsonl", ledger_branch: "benchlock-ledger" };
      plaintext.push(
        ...(await mustCall("seal", { plan, recipient: [recipient], max_openings: 1, ...ledger })).move_away,
      );
    }
    for (const path of plaintext) rmSync(path, { force: true });
    await commit(
      writeFiles(cwd, { ".github/workflows/lockbox.yml": readText(ROOT, "templates/benchlock-lockbox.yml") }),
    );

    const service = await artifactService();
    const { exitCode, log } = await act(cwd, { event: "schedule", service, secrets: { LOCKBOX_IDENTITY: identity } });
    expect(exitCode, log).toBe(0);
    expect(log.match(/\| .*evidence is whole and intact/g)).toHaveLength(2);
    expect(service.artifacts).toHaveLength(8);
    expect(JSON.parse(service.files("benchlock-first-report")["verdict.json"]).verdict).toBe("PASS");
    for (const [id, tp] of [
      ["first", 14],
      ["second", 11],
    ]) {
      const { rows } = JSON.parse(service.files(`benchlock-${id}`)["scores.json"]);
      expect(rows).toEqual(plain[id].filter(({ stratum }) => stratum === "all"));
      expect(rows.filter(({ type }) => type === "snv")).toMatchObject([{ tp }, { tp }]);
    }
    const kinds = parseLedger(await git(origin, "show", "benchlock-ledger:ledger.jsonl")).map(({ kind }) => kind);
    expect(kinds.sort()).toEqual(["budget", "budget", "opening", "opening", "result", "result"]);
  });

  it("does nothing while there is no sealed plan", async () => {
    const cwd = tempFolder({ ".github/workflows/lockbox.yml": readText(ROOT, "templates/benchlock-lockbox.yml") });
    await commit(cwd);
    const { exitCode, log } = await act(cwd, { event: "schedule" });
    expect([exitCode, log.includes("Freeze")], log).toEqual([0, false]);
  });
});
