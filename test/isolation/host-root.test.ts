import { expect, test } from "vitest";
import { testSandbox } from "../support/sandbox.ts";
import { describeWith } from "../support/tools.ts";

describeWith(["bwrap", "fastqc"], "the host's system folders as a root", () => {
  test("are enough for a Perl launcher, a JVM with fonts and Debian's alternatives, and show little else", async () => {
    const { run } = await testSandbox("bubblewrap");
    const script = `
      printf '@r\\nACGT\\n+\\nIIII\\n' | awk 1 >r.fastq
      fastqc --quiet r.fastq 2>&-
      ls r_fastqc.zip /etc/{shadow,hostname,machine-id,ssl} /{home,root,var,opt} 2>&-`;
    expect((await run(script)).log).toBe("r_fastqc.zip\n");
  });
});
