import { expect, it } from "vitest";
import { succeed } from "../support/cli.ts";
import { tempFolder } from "../support/files.ts";
import { vcf } from "../support/plans.ts";

it.each(["--truth a.vcf b.vcf --query b.vcf c.vcf", "--truth a.vcf --query b.vcf --truth b.vcf --query c.vcf"])(
  "score takes several files as one set: %s",
  async (words) => {
    const cwd = tempFolder({ "a.vcf": vcf([60]), "b.vcf": vcf([80]), "c.vcf": vcf([120]) });
    const { rows } = await succeed(["score", ...words.split(" ")], { cwd });
    expect(rows[0]).toMatchObject({ type: "snv", stratum: "all", tp: 1, fp: 1, fn: 1 });
  },
);
