import { dirname } from "node:path";
import { expect, test } from "vitest";
import { readText } from "../../support/files.ts";
import { describeWith } from "../../support/tools.ts";
import { fixtureSuite, outcomes } from "../../support/wdl.ts";

const TASKS = `version 1.1
struct Reads { File bam  File bai }
task align {
  input { String who }
  command <<< echo ~{who} | tee out.bam > out.bam.bai >>>
  output { File bam = "out.bam"  File bai = "out.bam.bai"  Reads reads = object { bam: bam, bai: bai } }
}
task look {
  input { Array[File] bams = []  Array[File] indexes = []  Array[Reads] reads = [] }
  command <<<
    for b in ~{sep(" ", bams)} $(grep -o '/[^"]*bam"' ~{write_json(reads)} | tr -d '"'); do
      echo "$(cat $b):$(cat $b.bai || echo none)"
    done
  >>>
  output { Array[String] seen = read_lines(stdout()) }
}
`;
const NAMES = [..."abcdef"];
const OWN = NAMES.map((name) => `${name}:${name}`);
const SCATTER = `scatter (who in ${JSON.stringify(NAMES)}) { call align { input: who } }`;

const seeing = (expected, body, { tasks = "", ...fields } = {}) => ({
  wdl: `${TASKS}${tasks}\nworkflow w {\n${body}\noutput { Array[String] seen = look.seen }\n}`,
  assertions: [{ kind: "value_equals", output: "seen", expected }],
  ...fields,
});

const indexing = (command, outputs) => `task index {
  input { File bam }
  command <<< ${command} >>>
  output { ${outputs} }
}`;

describeWith(["miniwdl", "bwrap"], "an index", () => {
  test("lies beside the file that it was made with, and beside no other", async () => {
    const two = 'call align as t { input: who = "t" }\ncall align as n { input: who = "n" }';
    const indexed = `${two}\ncall index { input: bam = t.bam }\ncall look { input: bams = [index.out], indexes = [index.bai, n.bai] }`;
    const suite = await fixtureSuite({
      calls: seeing(["t:t", "n:n"], `${two}\ncall look { input: bams = [t.bam, n.bam], indexes = [n.bai, t.bai] }`),
      foreign: seeing(["t:none"], `${two}\ncall look { input: bams = [t.bam], indexes = [n.bai] }`),
      shards: seeing(OWN, `${SCATTER}\ncall look { input: bams = align.bam, indexes = align.bai }`),
      structs: seeing(OWN, `${SCATTER}\ncall look { input: reads = align.reads }`),
      linked: seeing(["t:new"], indexed, {
        tasks: indexing(
          "ln -s ~{bam} out.bam; echo new > out.bam.bai",
          'File out = "out.bam"  File bai = "out.bam.bai"',
        ),
      }),
      "in-place": seeing(["t:new"], indexed, {
        copy_inputs: true,
        tasks: indexing("echo new > ~{bam}.bai", 'File out = bam  File bai = bam + ".bai"'),
      }),
      given: seeing(["a:none", "b:b"], "call look", {
        data: { "a/x.bam": "a", "b/y.bam": "b", "b/y.bam.bai": "b", "c/x.bam.bai": "c" },
        inputs: {
          "look.bams": [{ $fixture: "a/x.bam" }, { $fixture: "b/y.bam" }],
          "look.indexes": [{ $fixture: "c/x.bam.bai" }, { $fixture: "b/y.bam.bai" }],
        },
      }),
      subworkflow: {
        ...seeing(OWN, "call inner.all\ncall look { input: bams = all.bam, indexes = all.bai }", {
          tasks: 'import "inner.wdl"',
        }),
        data: {
          "inner.wdl": `${TASKS}workflow all { ${SCATTER} output { Array[File] bam = align.bam  Array[File] bai = align.bai } }`,
        },
      },
    });
    const result = await suite.test();
    expect(result.problems).toEqual([]);
    expect(Object.values(outcomes(result))).toEqual(Array(8).fill("passed"));
  }, 90_000);

  test("stays with its file in the evidence", async () => {
    const wdl = `${TASKS}workflow w {
      scatter (who in ["t", "n"]) { call align { input: who } }
      output { Array[File] all = [align.bam[0], align.bam[1], align.bai[1], align.bai[0]] }
    }`;
    const suite = await fixtureSuite({ kept: { wdl } });
    const { all } = (await suite.test({ out: suite.out })).json.cases[0].outputs;
    expect(all.map((path) => readText(suite.out, path).trim())).toEqual(["t", "n", "n", "t"]);
    expect([dirname(all[3]), dirname(all[2])]).toEqual([dirname(all[0]), dirname(all[1])]);
  });
});
