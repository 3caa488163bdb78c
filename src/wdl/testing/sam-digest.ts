import { ReadDigest } from "./read-digest.ts";
import { type Advance, type Content, eachLine, refuseOutput } from "./reading.ts";

const AT = 0x40;
const READ = /^([^\t]+)\t\d+\t([^\t]+)\t(\d+)(?:\t[^\t]+){7}/;

/** Over the reference sequences and the line of every read. */
export async function samDigest(path: string, advance: Advance): Promise<Content> {
  const header: string[] = [];
  let body: ReturnType<typeof begin> | undefined;
  const problems = await eachLine(path, advance, (line) => {
    if (!body && line[0] === AT) return void header.push(line.toString());
    body ??= begin(header);
    const [, name = "", contig = "", position] =
      READ.exec(line.toString("latin1")) ?? refuseOutput("is not a SAM file: a line lacks the fields of a read");
    body.reads.add(line, { name, reference: body.references.get(contig) ?? -1, position: Number(position) });
  });
  if (problems.length === 0 && !body && header.length === 0) refuseOutput("is empty");
  const { reads } = body ?? begin(header);
  return { problems, found: reads.finish(JSON.stringify(reads.lines("@SQ").map(({ SN, LN }) => [SN, LN]))) };
}

function begin(header: readonly string[]) {
  const reads = new ReadDigest(header.join("\n"));
  return { reads, references: new Map(reads.lines("@SQ").map(({ SN }, index) => [SN, index])) };
}
