export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

/** Plans, settings, bundles and fixtures. A plan with 3,366 contigs and 50 comparators is about 200 KiB. */
export const MAX_DOCUMENT_BYTES = 4 * MiB;
/** Manifests and run records, which list every file of a run. */
export const MAX_RECORD_BYTES = 32 * MiB;
/** Seven samples with 180 stratifications and 12 callsets have 53,000 rows, which take 25 MiB. */
export const MAX_SCORES_BYTES = 64 * MiB;
export const MAX_JSON_DEPTH = 64;
/** A record may hold a whole document. */
export const MAX_RECORD_DEPTH = 2 * MAX_JSON_DEPTH;
