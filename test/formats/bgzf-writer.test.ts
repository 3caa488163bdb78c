import { randomBytes } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { execaSync } from "execa";
import { expect, it } from "vitest";
import { BGZF_END, bgzfBlocks } from "../../src/formats/bgzf-writer.ts";
import { tempFolder } from "../support/files.ts";
import { vcfOf } from "../support/scoring.ts";
import { describeWith } from "../support/tools.ts";

const joined = (...parts) => Buffer.concat([...parts.map(bgzfBlocks), BGZF_END]);

it("writes no block for an empty part, since a reader could take it for the end of the file", () => {
  expect(bgzfBlocks(new Uint8Array(0))).toHaveLength(0);
});

describeWith(["bgzip", "tabix", "bcftools"], "written BGZF", () => {
  it.each([0, 1, 0xff00, 0xff01, 300_000])("holds %i bytes that do not compress", (length) => {
    const bytes = randomBytes(length);
    const input = joined(bytes);
    const { stdout, stderr } = execaSync("bgzip", ["-dc"], { input, encoding: "buffer", stripFinalNewline: false });
    expect([bytes.equals(stdout), bytes.equals(gunzipSync(input)), stderr.length]).toEqual([true, true, 0]);
  });

  it("is indexed and queried when it is joined from parts that split lines", () => {
    const records = Array.from({ length: 40_000 }, (_, index) => `c ${index + 1} A G`);
    const text = Buffer.from(vcfOf(records, [], ["##contig=<ID=c>"]));
    const file = joined(text.subarray(0, 77), text.subarray(77, 400_001), text.subarray(400_001));
    const run = execaSync({ cwd: tempFolder({ "a.vcf.gz": file }) });
    expect(run`tabix a.vcf.gz`.stderr).toBe("");
    expect(run`tabix a.vcf.gz c:39999-39999`.stdout).toBe("c\t39999\t.\tA\tG\t.\tPASS\t.");
    expect(run`bcftools view -H a.vcf.gz`).toMatchObject({
      stdout: `${text}`.replace(/^#.*\n/gm, "").trimEnd(),
      stderr: "",
    });
    expect(file.length).toBeLessThan(text.length / 4);
  });
});
