import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { callsetRecordSchema } from "../../src/comparison/run/journal.ts";
import { sha256 } from "../../src/core/digest.ts";
import { processIdentity } from "../../src/core/process-identity.ts";
import { benchlock, start } from "../support/cli.ts";
import { call } from "../support/commands.ts";
import { readText, tempFolder, writeFiles } from "../support/files.ts";
import { caller, FILES, precomputed, project, script, tool, vcf } from "../support/plans.ts";
import { describeWith } from "../support/tools.ts";

const COPY = 'cat "$1" > "$2"';
const execute = ({ plan, out }, input = {}) => call("execute", { plan, out, isolation: "none", ...input });
/** A project whose caller runs a shell body, with the reads as $1 and the callset as $2. */
const calling = (body, edit) => project(edit, { "tools/caller": script(body) });
const withCaller = (fields) => (plan) => Object.assign(plan.comparators[0], fields);

describe("a run that keeps its contract", () => {
  test("claims that, and nothing more", async () => {
    const run = project((plan) => plan.comparators.push(precomputed("frozen", "reads")));
    const { exitCode, json } = await execute(run);
    expect(exitCode).toBe(0);
    expect(run.manifest()).toMatchObject({
      status: "DECLARED_EXECUTION_CONTRACT_SATISFIED_WITH_LIMITATIONS",
      declared_execution_contract_pass: true,
      scientific_pass_fail: "NOT_COMPUTED",
      scientific_independence_established: false,
      os_sandbox_established: false,
      clinical_validation_established: false,
      truth_separation_scope: "caller_argv_excludes_truth_and_exact_digest_aliases_only",
      process_isolation_scope: "process_group_cleanup_only",
      network_scope: "url_tokens_rejected_network_not_blocked",
      tool_identity_scope: "declared_bytes_and_version_output_only",
      completion_contract: expect.stringContaining("inventory"),
      limitations: expect.arrayContaining([expect.stringContaining("no sandbox")]),
      regions: { confident_bases: 200, effective_bases: 150 },
    });
    expect(run.manifest().checkpoints.map(({ method }) => method)).toEqual(Array(5).fill("sha256"));
    expect(json.manifest_digest).toBe(`sha256:${sha256(readText(run.out, "external-validation.manifest.json"))}`);
    expect(["copy", "frozen"].map((id) => readText(run.out, `evaluation/${id}.txt`))).toEqual(["2\n", "2\n"]);
    expect(run.manifest().callsets.map((record) => callsetRecordSchema.parse(record).files)).toEqual([
      ["calls/copy.vcf"],
      [],
    ]);
    expect(readdirSync(run.cwd).sort()).toEqual(["data", "out", "plan.json", "tools"]);
  });

  test("gives tools a fixed environment, an empty folder and no standard input, and records no secret", async () => {
    const run = calling('{ env; ls -A; cat; echo end; } > "$2"', withCaller({ env: { THREADS: "2" } }));
    await benchlock(["execute", run.plan, "--out", run.out, "--isolation", "none"], {
      env: { SECRET: "hunter2" },
      input: "typed",
    });
    const seen = readText(run.out, "calls/copy.vcf").trim().split("\n");
    expect(seen.map((line) => line.split("=")[0]).sort()).toEqual([
      "HOME",
      "LANG",
      "LC_ALL",
      "PATH",
      "PWD",
      "THREADS",
      "TMPDIR",
      "TZ",
      "end",
    ]);
    expect(JSON.stringify(run.manifest())).not.toMatch(new RegExp(`hunter2|${run.cwd}`));
  });

  test("ends a caller's background children", async () => {
    const run = calling('sleep 600 & echo $! > "$2"');
    expect((await execute(run)).codes).toEqual([]);
    expect(processIdentity(Number(readText(run.out, "calls/copy.vcf")))).toBeUndefined();
  });

  test("runs only the approved plan", async () => {
    const run = project();
    expect((await execute(run, { approve: `sha256:${sha256("")}` })).codes).toEqual(["digest_not_approved"]);
    expect(existsSync(run.out)).toBe(false);
    const { plan_digest } = (await call("validate", { plan: [run.plan] })).json;
    expect((await execute(run, { approve: plan_digest })).json).toMatchObject({ ok: true, plan_digest });
  });
});

describe("before any analysis", () => {
  const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256("")}\nsize 12\n`;

  test.each([
    ["a changed input", { "data/reads.txt": "other" }, ["hash_mismatch"]],
    ["a changed executable", { "tools/evaluator": script("true") }, ["hash_mismatch"]],
    ["several changed files", { "data/ref.fa": "not FASTA", "data/truth.vcf": "" }, ["hash_mismatch", "hash_mismatch"]],
    ["a Git LFS pointer", { "data/confident.bed": LFS }, ["lfs_pointer"]],
  ])("%s stops the run", async (_, files, codes) => {
    const run = project();
    writeFiles(run.cwd, files);
    expect(await execute(run)).toMatchObject({ exitCode: 1, codes, json: { tools: [], callsets: [] } });
  });

  test.each([
    ["a missing input", (_, cwd) => rmSync(join(cwd, "data/reads.txt")), {}, "input_missing"],
    ["a tool that is not executable", () => {}, { "tools/plain": "" }, "not_executable", tool("tools/plain")],
    ["an extra contig", (plan) => Object.assign(plan.reference_contigs, { chr2: 5 }), {}, "contigs_mismatch"],
    ["an unlisted contig", () => {}, { "data/ref.fa": `${FILES["data/ref.fa"]}>chrM\nACGT\n` }, "contigs_mismatch"],
    [
      "a contig of another length",
      (plan) => Object.assign(plan.reference_contigs, { chr1: 301 }),
      {},
      "contigs_mismatch",
    ],
    [
      "another version of the evaluator",
      () => {},
      { "tools/evaluator": script("true", "tool 1.0.1") },
      "version_mismatch",
    ],
    [
      "a version that is only part of the output",
      () => {},
      { "tools/caller": script(COPY, "tool 1.0\nbeta") },
      "version_mismatch",
    ],
  ])("%s stops the run", async (_, edit, files, code, otherTool) => {
    const run = project((plan, cwd) => {
      edit(plan, cwd);
      if (otherTool) plan.evaluation.tool = otherTool;
    }, files);
    expect(await execute(run)).toMatchObject({ exitCode: 1, codes: [code], json: { callsets: [] } });
  });

  test("an effective BED that is not the intersection stops the run, and the difference is shown", async () => {
    const { exitCode, problems } = await execute(project(() => {}, { "data/effective.bed": "chr1\t50\t190\n" }));
    expect(exitCode).toBe(1);
    expect(problems[0].message).toMatch(/190.*200/);
  });

  test("an output folder that holds anything is refused and left alone", async () => {
    const run = project(() => {}, { "out/.stale": "old" });
    expect(await execute(run)).toMatchObject({ exitCode: 2, codes: ["output_not_empty"] });
    expect(readdirSync(run.out)).toEqual([".stale"]);
  });

  test("a machine with no sandbox stops with exit code 4, and leaves no folder", async () => {
    const run = project();
    const { exitCode } = await benchlock(["execute", run.plan, "--out", run.out], {
      env: { PATH: tempFolder(), DOCKER_HOST: `unix://${run.cwd}/none.sock` },
    });
    expect([exitCode, existsSync(run.out)]).toEqual([4, false]);
  });
});

describe("a run fails, keeps its log, and never verifies", () => {
  const UNDO =
    'real=$(readlink -f "$1"); cp -p "$real" keep; echo x >> "$real"; cat keep > "$real"; touch -r keep "$real"';

  test.each([
    ["exits with an error", `${COPY}; exit 3`, "step_failed"],
    ["writes no callset", "true", "output_missing"],
    ["writes an undeclared file", `${COPY}; touch "$2.stats"`, "output_undeclared"],
    ["makes an undeclared folder", `${COPY}; mkdir "$2.d"`, "output_undeclared"],
    ["writes into the evidence itself", `${COPY}; touch ../../../extra`, "output_undeclared"],
    ["leaves a symbolic link", 'ln -s "$1" "$2"', "output_symlink"],
    ["leaves a hard link", `${COPY}; ln "$2" second`, "output_hard_link"],
    ["leaves a pipe", 'mkfifo "$2"', "output_special"],
    ["leaves a folder", 'mkdir "$2"', "output_special"],
    ["changes its input", `${COPY}; echo x >> "$1"`, "protected_file_changed"],
    ["changes its input and undoes it", `${COPY}; ${UNDO}`, "protected_file_changed"],
    ["runs too long", "sleep 600", "timeout", { wall_seconds: 2 }],
    ["logs without end", "yes", "log_overflow", { log_bytes: 10_000 }],
    ["writes too much", 'head -c 100000 /dev/zero > "$2"', "output_overflow", { output_bytes: 50_000 }],
  ])("when a caller %s", async (_, body, code, limits) => {
    const run = calling(`echo started; ${body}`, withCaller({ limits }));
    expect(await execute(run)).toMatchObject({ exitCode: 1, codes: [code] });
    expect(run.manifest()).toMatchObject({
      status: "DECLARED_EXECUTION_CONTRACT_FAILED",
      declared_execution_contract_pass: false,
      problems: [{ code }],
    });
    expect(readText(run.out, "logs/callers/copy.1.log")).toMatch(/^started/);
    expect(await call("verify", { dir: run.out })).toMatchObject({
      exitCode: 1,
      codes: expect.arrayContaining(["run_failed"]),
    });
  });

  test("when the evaluator changes a callset", async () => {
    const run = project(() => {}, { "tools/evaluator": script('echo x >> "$2"; touch "$4.txt"') });
    expect((await execute(run)).codes).toEqual(["protected_file_changed"]);
  });

  test("when it is cancelled", async () => {
    const run = calling("echo started; sleep 600");
    const child = start(["execute", run.plan, "--out", run.out, "--isolation", "none"]);
    await vi.waitFor(() => expect(readText(run.out, "logs/callers/copy.1.log")).toBe("started\n"), 60_000);
    child.kill("SIGINT");
    expect((await child).exitCode).toBe(130);
    expect((await call("verify", { dir: run.out })).codes).toEqual(["run_failed"]);
  });
});

describe("the specification's three modes", () => {
  const external = (run, ...flags) =>
    benchlock(["external-validate", run.plan, "--out", run.out, "--isolation", "none", ...flags]);

  test("exit with 3, 3 and 0, print one digest, and leave evidence that verifies", async () => {
    const results = [];
    for (const flag of ["--protocol-only", "--dry-run", "--execute"]) {
      const run = project();
      if (flag === "--protocol-only") rmSync(join(run.cwd, "data"), { recursive: true });
      const { exitCode, json } = await external(run, flag);
      expect((await call("verify", { dir: run.out })).ok).toBe(true);
      results.push([
        exitCode,
        run.manifest().declared_execution_contract_pass,
        existsSync(join(run.out, "calls")),
        json.plan_digest,
      ]);
    }
    const digest = results[0][3];
    expect(results).toEqual([
      [3, false, false, digest],
      [3, false, false, digest],
      [0, true, true, digest],
    ]);
  });

  test.each([[[]], [["--dry-run", "--execute"]]])("need exactly one flag, not %j", async (flags) => {
    expect(await external(project(), ...flags)).toMatchObject({ exitCode: 2, codes: ["usage"] });
  });
});

describeWith(["bwrap"], "in a sandbox", () => {
  const sandboxed = (run, input) => execute(run, { isolation: "bubblewrap", ...input });

  test("a caller sees its inputs with their sidecars, read-only, and protected files are read twice", async () => {
    const files = {
      "data/reads.txt.bai": "index",
      "data/reads.txt.csi": "unpinned",
      "tools/caller": script('{ find /benchlock/in -type f | sort; echo x >> "$1" || echo read-only; } > "$2"'),
    };
    const run = project(
      (plan) => Object.assign(plan.inputs.reads, { sidecars: [{ path: "data/reads.txt.bai" }] }),
      files,
    );
    expect((await sandboxed(run)).warnings).toMatchObject([
      { code: "sidecar_unpinned", message: expect.stringContaining("reads.txt.csi") },
    ]);
    expect(readText(run.out, "calls/copy.vcf")).toBe(
      "/benchlock/in/reads/reads.txt\n/benchlock/in/reads/reads.txt.bai\nread-only\n",
    );
    expect(run.manifest().checkpoints.map(({ method }) => method)).toEqual(["stat", "stat", "stat", "sha256"]);
  });

  test("the truth, its copies and Git's objects stay unreadable under a mounted folder", async () => {
    const seen = async (isolation) => {
      const files = {
        "backup/answers": FILES["data/truth.vcf"],
        "data/truth.vcf.tbi": "truth",
        ".git/objects/x": "truth",
        "notes.txt": "truth be told",
      };
      const run = project(
        (plan, cwd) => {
          linkSync(join(cwd, "data/truth.vcf"), join(cwd, "linked"));
          withCaller({ env: { PROJECT: cwd }, tool: { ...tool("tools/caller"), runtime_dirs: ["."] } })(plan);
        },
        {
          ...files,
          "earlier/external-validation.manifest.json": "{}",
          "earlier/outcomes/copy.alleles.tsv": "truth",
          "tools/caller": script(
            'cd "$PROJECT"; grep -ls truth data/* earlier/*/* backup/* linked .git/*/* notes.txt out/plan.json > "$2"; true',
          ),
        },
      );
      expect((await execute(run, { isolation })).codes).toEqual([]);
      return readText(run.out, "calls/copy.vcf").trim().split("\n");
    };
    expect(await seen("none")).toHaveLength(8);
    expect(await seen("bubblewrap")).toEqual(["notes.txt"]);
  });

  describe.each(["bubblewrap", "none"])("with %s", (isolation) => {
    test("steps share scratch, start a generated program, and only what is collected is kept", async () => {
      const generated =
        '#!/bin/sh\ncd "$(dirname "$0")"; cp ../piped snvs.vcf; echo "$@" > indels.vcf; echo index > snvs.tbi; touch litter\n';
      const run = project(
        (plan) => {
          plan.comparators = [
            caller("two-files", {
              argv: undefined,
              sample: "TUMOUR 1",
              tool: { ...tool("tools/configure"), artifacts: { template: { path: "tools/template" } } },
              steps: [
                { argv: ["${tool:template}", "${scratch:run}", "${input:reads}"], stdout: "${scratch:piped}" },
                {
                  tool: { scratch: "run/workflow" },
                  argv: [{ join: ["--sample=", "${comparator:sample}"] }, { literal: "a/b; $(c)" }],
                },
              ],
              outputs: { snvs: "calls/chr1:1-300.vcf", index: "calls/chr1:1-300.vcf.tbi", indels: "calls/indels.vcf" },
              collect: { snvs: "run/snvs.vcf", index: "run/snvs.tbi", indels: "run/indels.vcf" },
              callset: ["snvs", "indels"],
            }),
          ];
          Object.assign(plan.evaluation, { argv: ["${comparator:callset}"], outputs: { stdout: "seen.txt" } });
        },
        {
          "tools/template": generated,
          "tools/configure": script('mkdir "$2"; cp "$1" "$2/workflow"; cat "$3"'),
          "tools/evaluator": script('cat "$1" "$1.tbi" "$2"'),
        },
      );
      expect((await execute(run, { isolation })).codes).toEqual([]);
      expect(readText(run.out, "seen.txt")).toBe(`${FILES["data/reads.txt"]}index\n--sample=TUMOUR 1 a/b; $(c)\n`);
      expect(run.manifest().callsets[0].steps[1].executable_sha256).toBe(sha256(generated));
    });

    test.each([
      ["collected", { collect: { callset: "link/truth.vcf" } }],
      ["written", { stdout: "${scratch:link/truth.vcf}" }],
    ])("nothing is %s through a link that a tool left in scratch", async (_, fields) => {
      const run = calling('ln -s "$DATA" "$2/link"', (plan, cwd) =>
        withCaller({ argv: ["${input:reads}", "${scratch}"], env: { DATA: join(cwd, "data") }, ...fields })(plan),
      );
      expect((await execute(run, { isolation })).codes).toEqual(["output_symlink"]);
      expect(readText(run.cwd, "data/truth.vcf")).toBe(FILES["data/truth.vcf"]);
    });

    test("inputs are reached through links and roots, in folders with spaces and accents", async () => {
      const mount = join(tempFolder(), "données 2027");
      const run = project((plan, cwd) => {
        mkdirSync(mount);
        renameSync(join(cwd, "data/reads.txt"), join(mount, "blob"));
        symlinkSync("blob", join(mount, "mes lectures.txt"));
        plan.inputs.reads = { root: "store", path: "mes lectures.txt", sha256: sha256(FILES["data/reads.txt"]) };
      });
      expect((await execute(run, { isolation })).codes).toEqual(["root_unset"]);
      expect((await execute(run, { isolation, root: { store: mount } })).codes).toEqual([]);
      expect(readText(run.out, "calls/copy.vcf")).toBe(FILES["data/reads.txt"]);
    });
  });
});

describe("slots", () => {
  const slotted = () =>
    project(
      (plan) => {
        plan.comparators[0].tool = { executable: { slot: "caller" }, version_argv: ["--version"] };
        plan.comparators.push({
          id: "pipeline",
          declared_engine: "nextflow",
          mode: "precomputed",
          callset_input: { slot: "calls" },
        });
      },
      { "build/caller": script(COPY, "built 2.0"), "build/calls.vcf": vcf([60]) },
    );
  const fill = ({ cwd }, calls = "build/calls.vcf") => ({
    slot: { caller: join(cwd, "build/caller"), calls: join(cwd, calls) },
  });

  test("put the hash and version of what filled them into the manifest", async () => {
    const run = slotted();
    expect((await execute(run, fill(run))).codes).toEqual([]);
    expect(run.manifest().tools[0]).toMatchObject({
      slot: "caller",
      version: "built 2.0",
      executable_sha256: sha256(script(COPY, "built 2.0")),
    });
    expect(run.manifest().callsets[1].outputs).toMatchObject([
      { path: "slots/pipeline/callset.vcf", sha256: sha256(vcf([60])) },
    ]);
    expect(readText(run.out, "evaluation/pipeline.txt")).toBe("1\n");
  });

  test("keep a file's name, which may be a patient's, out of the manifest", async () => {
    const run = slotted();
    writeFiles(run.cwd, { "MRN-0042.tumor.vcf": vcf([60]), "MRN-0042.tumor.vcf.idx": "index" });
    expect((await execute(run, fill(run, "MRN-0042.tumor.vcf"))).codes).toEqual([]);
    expect(readdirSync(join(run.out, "slots/pipeline"))).toEqual(["callset.vcf", "callset.vcf.idx"]);
    expect(JSON.stringify(run.manifest())).not.toContain("MRN");
  });

  test("must be filled, by their own names, and not with the truth", async () => {
    const run = slotted();
    expect((await execute(run, { slot: { calers: "x" } })).codes).toEqual(["slot_unset", "slot_unset", "slot_unknown"]);
    expect((await execute(run, fill(run, "data/truth.vcf"))).codes).toEqual(["truth_alias"]);
  });
});
