import { join } from "node:path";
import { execaSync } from "execa";
import { expect, it } from "vitest";
import { scanBed } from "../../src/formats/bed.ts";
import { scanFasta } from "../../src/formats/fasta.ts";
import { indexReferenceTask } from "../../src/formats/reference-index.ts";
import { readVcf } from "../../src/formats/vcf.ts";
import { tempFolder } from "../support/files.ts";
import { testHost } from "../support/host.ts";
import { vcfOf } from "../support/scoring.ts";
import { describeWith } from "../support/tools.ts";

const thrown = (promise) =>
  promise.then(
    () => [],
    (error) => error.problems,
  );
const index = (path) => indexReferenceTask.run({ path, spill: `${path}.spill` }, () => {});

/** A sound text, and the problems that a reader finds in a file. */
const READERS = {
  VCF: [vcfOf(["c 1 A G"]), (path) => thrown(readVcf(path, {}, { header() {}, record() {} }))],
  BED: ["c\t0\t1\n", async (path) => (await scanBed(testHost(), path)).problems],
  "FASTA that is measured": [">c\nA\n", async (path) => (await scanFasta(testHost(), path)).problems],
  "FASTA that is indexed": [">c\nA\n", (path) => thrown(index(path))],
};

const fileOf = (content) => join(tempFolder({ "data.gz": content }), "data.gz");
const packed = (program, input) => execaSync(program, { input, encoding: "buffer", stripFinalNewline: false }).stdout;

for (const program of ["xz", "bzip2", "zstd", "zip"])
  describeWith([program, "gzip"], `a file compressed with ${program}`, () => {
    it.each(Object.keys(READERS))("is refused as a %s, which is read when gzipped", async (reader) => {
      const [text, problemsOf] = READERS[reader];
      const file = fileOf(packed(program, text));
      expect(await problemsOf(file)).toMatchObject([
        {
          code: "compression_unsupported",
          file,
          message: expect.stringContaining(program),
          hint: expect.stringContaining("bgzip"),
        },
      ]);
      expect(await problemsOf(fileOf(packed("gzip", text)))).toEqual([]);
    });
  });

describeWith(["gzip", "tar"], "a file inside another", () => {
  it.each(Object.keys(READERS))("is refused as a %s, with the cause", async (reader) => {
    const [text, problemsOf] = READERS[reader];
    const tar = (...flags) =>
      execaSync("tar", ["-c", ...flags, "a"], { cwd: tempFolder({ a: text }), encoding: "buffer" }).stdout;
    const causeOf = async (content) => (await problemsOf(fileOf(content))).map(({ message }) => message);
    expect(await causeOf(packed("gzip", packed("gzip", text)))).toEqual(["The file is compressed twice."]);
    for (const archive of [tar(), tar("-z"), tar("--format=posix")])
      expect(await causeOf(archive)).toEqual(["The file is a tar archive."]);
  });
});

it.each(["BCFA01000001.1", "BCF", "BZh9", "PK"])("reads a BED that starts with the contig %s", async (contig) => {
  const { regions, problems } = await scanBed(testHost(), fileOf(`${contig}\t0\t1\n`));
  expect([[...regions.keys()], problems]).toEqual([[contig], []]);
});
