import { appendFileSync, existsSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../src/core/digest.ts";
import { commit } from "../support/act.ts";
import { call } from "../support/commands.ts";
import { readJson, readText, tempFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { filesHolding, lockbox, mustCall, newKey } from "../support/lockbox.ts";
import { caller, FILES, project, script, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const { recipient } = await newKey();
const seal = ({ cwd, plan }, input, host) =>
  call("seal", { plan, recipient: [recipient], ledger: join(cwd, "ledger.jsonl"), max_openings: 2, ...input }, host);
const withIndex = (plan) => Object.assign(plan.inputs.truth, { sidecars: [{ path: "data/truth.vcf.idx" }] });
const INDEX = { "data/truth.vcf.idx": "index" };

function altered(change) {
  const at = project();
  change(join(at.cwd, "data/truth.vcf"));
  return at;
}

describe("seal", () => {
  it("pins ciphertext beside plaintext, names what to move away, and deletes nothing", async () => {
    const at = project(withIndex, INDEX);
    const { json } = await seal(at);
    const names = ["truth.vcf", "truth.vcf.idx", "confident.bed", "effective.bed"];
    expect(json.move_away).toEqual(names.map((name) => join(at.cwd, "data", name)));
    expect(json.move_away.filter(existsSync)).toHaveLength(4);
    expect(readJson(at.plan).inputs.truth).toMatchObject({
      sha256: sha256(FILES["data/truth.vcf"]),
      sealed: { path: "data/truth.vcf.age" },
      sidecars: [{ sealed: { path: "data/truth.vcf.idx.age" } }],
    });
    expect((await mustCall("validate", { plan: [at.plan] })).plan_digest).toBe(json.plan_digest);
  });

  it.each([
    [
      "a wrong effective BED",
      () => project(undefined, { "data/effective.bed": "chr1\t50\t199\n" }),
      {},
      "bed_not_intersection",
    ],
    ["a secret key as recipient", project, { recipient: ["AGE-SECRET-KEY-1"] }, "recipient_invalid"],
    [
      "an evaluator in a slot",
      () => project((plan) => Object.assign(plan.evaluation.tool, { executable: { slot: "x" } })),
      {},
      "evaluator_slot",
    ],
    ["a truth that is not the pinned one", () => altered((path) => appendFileSync(path, "\n")), {}, "hash_mismatch"],
    ["a missing truth", () => altered(rmSync), {}, "input_missing"],
    ["a damaged ledger", () => project(undefined, { "ledger.jsonl": "{}\n" }), {}, "ledger_invalid"],
  ])("changes nothing after %s", async (_, make, input, code) => {
    const at = make();
    const state = () => [readText(at.plan), readdirSync(at.cwd, { recursive: true })];
    const before = state();
    expect((await seal(at, input)).codes).toEqual([code]);
    expect(state()).toEqual(before);
  });

  it("refuses a truth that is written to between its encryption and its rehearsal", async () => {
    const at = project();
    const progress = (label) => ({
      advance() {},
      done: () => label === "Sealing" && appendFileSync(join(at.cwd, "data/truth.vcf"), "\n"),
    });
    expect((await seal(at, {}, testHost({ progress }))).codes).toEqual(["file_changed"]);
  });

  it.each([
    ["another", (bed) => appendFileSync(bed, "chr1\t0\t1\n"), "file_changed"],
    ["missing", rmSync, "input_missing"],
  ])(
    "refuses a BED that was %s while the files were encrypted, and is the pinned one after",
    async (_, spoil, code) => {
      const at = project();
      spoil(join(at.cwd, "data/confident.bed"));
      const restore = () => writeFiles(at.cwd, { "data/confident.bed": FILES["data/confident.bed"] });
      const progress = (label) => ({ advance() {}, done: () => label === "Sealing" && restore() });
      expect((await seal(at, {}, testHost({ progress }))).codes).toEqual([code]);
    },
  );

  it("leaves another plan's ciphertext of a shared file alone", async () => {
    const box = await lockbox();
    box.restore();
    writeFiles(box.cwd, { "second.json": readJson(box.plan) });
    await box.seal({ plan: join(box.cwd, "second.json") });
    expect((await box.evaluate([await box.freeze()])).codes).toEqual([]);
  });

  it("warns when the budget stays lower, or git has the plaintext", async () => {
    const at = project();
    expect((await seal(at)).warnings).toEqual([]);
    await commit(at.cwd);
    const { json, warnings } = await seal(at, { max_openings: 9 });
    expect(json.max_openings).toBe(2);
    expect(warnings.map(({ code }) => code)).toEqual(["budget_kept", ...Array(3).fill("truth_in_history")]);
  });

  it("names the target of a link as well", async () => {
    const at = project();
    const [link, target] = [join(at.cwd, "data/truth.vcf"), join(tempFolder(), "truth.vcf")];
    renameSync(link, target);
    symlinkSync(target, link);
    expect((await seal(at)).json.move_away).toEqual(expect.arrayContaining([link, target]));
  });
});

describe("a sealed plan without its truth", () => {
  it("can be pinned again, dry-run and staged, but not executed", async () => {
    const box = await lockbox();
    const { plan } = box;
    writeFiles(box.cwd, { "tools/caller": script('cp "$1" "$2"') });
    await mustCall("pin", { file: plan, update: true, isolation: "none" });
    await mustCall("dry-run", { plan, out: tempFolder(), isolation: "none" });
    const paths = (await mustCall("inputs", { plan })).files.map(({ path }) => path);
    expect(paths.filter((path) => path.includes("truth"))).toEqual(["data/truth.vcf.age"]);
    expect((await call("execute", { plan, out: tempFolder(), isolation: "none" })).problems[0].hint).toContain(
      "freeze",
    );
    expect((await box.evaluate([await box.freeze()])).codes).toEqual([]);
  });
});

describe("freeze", () => {
  it("refuses while any plaintext is at its old path, and a plan that is not sealed", async () => {
    const box = await lockbox();
    const freeze = (plan) => call("freeze", { plan, out: join(box.cwd, "out"), isolation: "none" });
    writeFiles(box.cwd, { "data/truth.vcf": FILES["data/truth.vcf"] });
    expect((await freeze(box.plan)).codes).toEqual(["truth_readable"]);
    expect((await freeze(project().plan)).codes).toEqual(["plan_not_sealed"]);
    expect(existsSync(join(box.cwd, "out"))).toBe(false);
  });

  it.each([
    ["succeeds", "true", []],
    ["fails", "false", ["step_failed"]],
  ])("shows nothing of a caller that %s, even for public data", async (_, last, codes) => {
    const box = await lockbox({
      edit: (plan) => Object.assign(plan, { data: "public" }),
      files: { "data/reads.txt": vcf([60], "CALLED"), "tools/caller": script(`cat "$1" | tee "$2"; ${last}`) },
    });
    const out = tempFolder();
    const relayed = [];
    const result = await call(
      "freeze",
      { plan: box.plan, out, isolation: "none" },
      box.host({ toolOutput: (text) => relayed.push(text) }),
    );
    expect(result.codes).toEqual(codes);
    expect(JSON.stringify([result, relayed])).not.toContain("CALLED");
    expect(filesHolding("CALLED", out, box.temp)).toEqual([]);
    expect(existsSync(join(out, "sealed/logs/callers/copy.1.log.age"))).toBe(true);
  });

  it("runs one caller with `only`, and its evidence verifies whole", async () => {
    const box = await lockbox({ edit: (plan) => plan.comparators.push(caller("second")) });
    const dir = await box.freeze({ only: "second" });
    expect(readdirSync(join(dir, "sealed/calls"))).toEqual(["second.vcf.age"]);
    expect(await mustCall("verify", { dir })).toMatchObject({ status: "VERIFIED", kind: "freeze" });
  });
});

describeWith(["age", "tar"], "a recipient with the age program", () => {
  it("opens the truth, a callset, and an evaluation's own evidence", async () => {
    const box = await lockbox();
    const frozen = await box.freeze();
    const { out } = await box.evaluate([frozen]);
    const open = (file) =>
      execaSync("age", ["-d", "-i", join(box.vault, "key"), file], { encoding: "buffer", stripFinalNewline: false })
        .stdout;
    expect(sha256(open(join(box.cwd, "data/truth.vcf.age")))).toBe(sha256(FILES["data/truth.vcf"]));
    expect(sha256(open(join(frozen, "sealed/calls/copy.vcf.age")))).toBe(sha256(FILES["data/reads.txt"]));
    const cwd = tempFolder({ "raw.tar": open(join(out, "evaluation.tar.age")) });
    execaSync("tar", ["-xf", "raw.tar"], { cwd });
    expect(readText(cwd, "evidence/evaluation/copy.txt")).toBe("2\n");
    expect((await mustCall("verify", { dir: join(cwd, "evidence") })).status).toBe("VERIFIED");
  });
});
