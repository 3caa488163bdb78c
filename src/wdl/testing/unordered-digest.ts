import { hash } from "node:crypto";
import { type Sha256, sha256 } from "../../core/digest.ts";

/** A digest of records that ignores their order and counts repeats, in constant memory: the sum of their hashes. */
export class UnorderedDigest {
  records = 0;
  readonly #sum = new Uint32Array(8);

  add(record: Uint8Array): void {
    const hashed = hash("sha256", record, "buffer");
    let carry = 0;
    for (let word = 7; word >= 0; word--) {
      const total = (this.#sum[word] as number) + hashed.readUInt32BE(4 * word) + carry;
      this.#sum[word] = total;
      carry = total > 0xffffffff ? 1 : 0;
    }
    this.records++;
  }

  /** `context` is what gives the records their meaning, such as the names of the samples. */
  finish(context: string): { records: number; sha256: Sha256 } {
    const sum = [...this.#sum].map((word) => word.toString(16).padStart(8, "0")).join("");
    return { records: this.records, sha256: sha256(`${context}\n${this.records}\n${sum}`) };
  }
}
