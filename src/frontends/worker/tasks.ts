import type { Task } from "../../core/pool.ts";

/** Every task by its name. A thread loads only those that it is given. */
export const TASKS: Record<string, () => Promise<Task<never, unknown>>> = {
  hash: async () => (await import("../../core/hashing.ts")).hashTask,
  "collect-garbage": async () => (await import("../../core/garbage.ts")).collectGarbageTask,

  // Formats
  fasta: async () => (await import("../../formats/fasta.ts")).fastaTask,
  bed: async () => (await import("../../formats/bed.ts")).bedTask,

  // Scoring
  "index-reference": async () => (await import("../../formats/reference-index.ts")).indexReferenceTask,
  "variant-set": async () => (await import("../../scoring/reading/variant-set.ts")).variantSetTask,
  "match-contigs": async () => (await import("../../scoring/match-contigs.ts")).matchContigsTask,
  contradictions: async () => (await import("../../scoring/reading/ref-check.ts")).contradictionsTask,
  fingerprint: async () => (await import("../../scoring/fingerprint.ts")).fingerprintTask,

  // Comparisons
  "folder-search": async () => (await import("../../comparison/tools/folder-search.ts")).folderSearchTask,
  history: async () => (await import("../../gate/history/folders.ts")).historyTask,

  // WDL tests
  content: async () => (await import("../../wdl/fixtures/assertions/content.ts")).contentTask,

  // The lockbox
  "records-hash": async () => (await import("../../lockbox/callsets/variants.ts")).recordsHashTask,
  encrypt: async () => (await import("../../lockbox/sealing/age-files.ts")).encryptTask,
  decrypt: async () => (await import("../../lockbox/sealing/age-files.ts")).decryptTask,
};
