export const COMPARISON_MANIFEST = "external-validation.manifest.json";
export const MANIFEST = "manifest.json";
export const CHECKSUMS = "SHA256SUMS";
export const SIGNATURE = "manifest.dsse.json";
/** Marks a copy from which every restricted file was left out on purpose. */
export const WITHHELD = "WITHHELD";
/** The run's private folder. It is gone before the manifest is written. */
export const WORK = ".work";
/** Lists each step as it finishes, for a later run to reuse. */
export const FINISHED_STEPS = "finished-steps.jsonl";
export const RESERVED_NAMES = [COMPARISON_MANIFEST, MANIFEST, CHECKSUMS, SIGNATURE, WITHHELD, WORK, FINISHED_STEPS];
