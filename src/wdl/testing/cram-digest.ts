import { open } from "node:fs/promises";
import { CramFile, type CramRecord } from "@gmod/cram";
import { Failure } from "../../core/problems.ts";
import { ReadDigest } from "./read-digest.ts";
import { type Advance, type Content, refuseOutput } from "./reading.ts";

type Container = ReturnType<CramFile["getContainerAtPosition"]>;
type Scheme = NonNullable<Awaited<ReturnType<Container["getCompressionScheme"]>>>;

/** The empty container that ends a file has "EOF" as its position. */
const END_OF_FILE = 0x454f46;

/**
 * Over the reference sequences, with their MD5s, and every read as its differences from them. So it needs no
 * reference, and does not follow the codecs, which a writer picks by trial.
 */
export async function cramDigest(path: string, advance: Advance): Promise<Content> {
  const handle = await open(path);
  try {
    const { size } = await handle.stat();
    const read = async (length: number, position: number) => {
      const bytes = new Uint8Array(Math.max(0, Math.min(length, size - position)));
      await handle.read(bytes, 0, bytes.length, position);
      return bytes;
    };
    const file = new CramFile({ filehandle: { read } as never, validateChecksums: true, cacheSize: 1 });
    return { problems: [], found: await digestFile(file, size, advance) };
  } catch (error) {
    if (error instanceof Failure) throw error;
    return refuseOutput("is not a CRAM file, or is damaged or cut short");
  } finally {
    await handle.close();
  }
}

async function digestFile(file: CramFile, size: number, advance: Advance) {
  const reads = new ReadDigest((await file.getHeaderText()) ?? "");
  const groups = reads.lines("@RG");
  let position = ((await file.getContainerById(1)) as Container).filePosition;
  let ended = false;
  while (position < size) {
    const container = file.getContainerAtPosition(position);
    const { _size, length, numRecords, refSeqStart, landmarks } = await container.getHeader();
    for (const [index, start] of landmarks.entries()) {
      const slice = container.getSlice(start, (landmarks[index + 1] ?? length) - start);
      const scheme = (await container.getCompressionScheme()) as Scheme;
      const { refBaseBlockId = -1 } = (await slice.getHeader()).parsedContent as { refBaseBlockId?: number };
      // A writer that had no reference embeds the reads' own consensus, which is then part of the content.
      const embedded = refBaseBlockId >= 0 && (await slice.getReferenceRegion());
      for (const record of await slice.getAllRecords()) {
        if (embedded) record.addReferenceSequence(embedded, scheme);
        const place = { name: record.readName ?? "", reference: record.sequenceId, position: record.alignmentStart };
        const group = groups[record.readGroupId]?.ID;
        reads.add(Buffer.from(JSON.stringify([place, group, ...fieldsOf(record, scheme)])), place);
      }
    }
    ended = numRecords === 0 && refSeqStart === END_OF_FILE;
    position += _size + length;
    advance(_size + length);
  }
  if (!ended || position > size) refuseOutput("is a CRAM file that is cut short");
  return reads.finish(JSON.stringify(reads.lines("@SQ").map(({ SN, LN, M5 }) => [SN, LN, M5])));
}

function fieldsOf(record: CramRecord, { substitutionMatrix }: Scheme): unknown[] {
  const { flags, mappingQuality, readLength, mate, qualityScores, tags } = record;
  // A substitution's code means a base for each base of the reference, by a table of its container's own.
  const features = (record.readFeatures ?? []).map(({ code, pos, data }) => [
    code,
    pos,
    code === "X" ? substitutionMatrix.map((bases) => bases[data]).join("") : data,
  ]);
  return [
    [flags, mappingQuality, readLength, record.templateSize ?? record.templateLength],
    [mate?.sequenceId, mate?.alignmentStart],
    [record.getReadBases(), features, qualityScores && Buffer.from(qualityScores).toString("base64")],
    Object.entries(tags),
  ];
}
