import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { GiB, KiB, MiB } from "../src/core/limits.ts";
import { benchlock } from "./support/cli.ts";
import { tempFolder, writeFiles } from "./support/files.ts";
import { newKey } from "./support/lockbox.ts";
import { project } from "./support/plans.ts";

const MAX_PEAK_BYTES = 400 * MiB;
const REPORT_PEAK = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';
const NODE_OPTIONS = `--max-old-space-size=320 --import data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;

const { recipient } = await newKey();
const HEADER = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n";
const SOUND = { "sound.vcf": HEADER, "sound.bed": "chr1\t0\t1\n" };
const score = (...more) => ["score", "--truth", "sound.vcf", "--query", ...more];

/** The file that each reader is given, and a command that reads it. */
const READERS = {
  plan: ["plan.json", ["validate", "plan.json"]],
  settings: ["benchlock.json", ["bundle", "list"]],
  bundle: ["bundle/bundle.json", ["bundle", "show", "./bundle"]],
  fixture: ["fixture.json", ["pin", "fixture.json"]],
  manifest: ["out/manifest.json", ["verify", "out"]],
  ledger: ["ledger", ["seal", "plan.json", "--recipient", recipient, "--ledger", "ledger", "--max-openings", "1"]],
  BED: ["data", ["regions", "data", "sound.bed", "--out", "out.bed"]],
  FASTA: ["data", score("sound.vcf", "--reference", "data")],
  VCF: ["data", score("data")],
};

/** A gibibyte of text in gzip members, which follow one another as those of BGZF do. */
const bomb = (text) => Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MiB, text))));
const numbered = (count, line) => gzipSync(Array.from({ length: count }, (_, n) => line(n)).join(""), { level: 1 });
const sparse = (bytes) => ({ bytes, content: () => "" });
const holding = (content) => ({ content });

test.each([
  ["plan", "of 8 GiB", sparse(8 * GiB), "file_too_large"],
  ["settings", "of 8 GiB", sparse(8 * GiB), "file_too_large"],
  ["bundle", "of 8 GiB", sparse(8 * GiB), "file_too_large"],
  ["fixture", "of 8 GiB", sparse(8 * GiB), "file_too_large"],
  ["manifest", "of 8 GiB", sparse(8 * GiB), "file_too_large"],
  ["plan", "that only nests", holding(() => "[".repeat(4 * MiB)), "json_too_deep"],
  ["settings", "that only nests", holding(() => "[".repeat(4 * MiB)), "json_too_deep"],
  ["bundle", "that only nests", holding(() => "[".repeat(2 * MiB)), "json_too_deep"],
  ["fixture", "that only nests", holding(() => "[".repeat(4 * MiB)), "json_too_deep"],
  ["manifest", "that only nests", holding(() => "[".repeat(32 * MiB)), "json_too_deep"],
  ["ledger", "of 8 GiB", sparse(8 * GiB), "file_too_large"],
  ["ledger", "that only nests", holding(() => "[".repeat(32 * MiB)), "json_too_deep"],
  ["ledger", "of blank lines and a stray one", holding(() => `${"\n".repeat(48 * MiB)}x`), "ledger_invalid"],
  [
    "BED",
    "with contig names of 1 MiB",
    holding(() => numbered(65, (n) => `${"c".repeat(MiB)}${n}\t0\t1\n`)),
    "too_many_contigs",
  ],
  ["BED", "with an endless line", sparse(128 * MiB), "line_too_long"],
  ["VCF", "with an endless line", sparse(128 * MiB), "line_too_long"],
  ["BED", "that is a gzip bomb", holding(() => bomb("A")), "line_too_long"],
  ["VCF", "that is a gzip bomb", holding(() => bomb("A")), "line_too_long"],
  // Reading to the end would find the cut instead.
  ["FASTA", "that is a gzip bomb", holding(() => bomb("A").subarray(0, -4)), "fasta_syntax"],
  ["VCF", "with too many contigs", holding(() => numbered(250_001, (n) => `##contig=<ID=${n}>\n`)), "too_many_contigs"],
  ["FASTA", "with too many contigs", holding(() => numbered(250_001, (n) => `>${n}\nA\n`)), "too_many_contigs"],
  ["BED", "with too many contigs", holding(() => numbered(250_001, (n) => `c${n}\t0\t1\n`)), "too_many_contigs"],
])("%s %s is refused in little memory", async (reader, _, { content, bytes }, code) => {
  const [file, args] = READERS[reader];
  const cwd = writeFiles(reader === "ledger" ? project().cwd : tempFolder(), { ...SOUND, [file]: content() });
  if (bytes) truncateSync(join(cwd, file), bytes);
  const { codes, stderr } = await benchlock(args, { cwd, env: { NODE_OPTIONS } });
  expect(codes).toEqual([code]);
  const peak = Number(/^peak (\d+)/m.exec(stderr)[1]) * KiB;
  expect(peak).toBeLessThan(MAX_PEAK_BYTES);
});
