import type { AllowlistEntry, Settings } from "../settings.ts";
import type { Bundle } from "./bundle.ts";

const FASTQC =
  "quay.io/biocontainers/fastqc:0.12.1--hdfd78af_0@sha256:e194048df39c3145d9b4e0a14f4da20b59d59250465b6f2a9cb698445fd45900";

/** Written out, so that editing the files under `bundles/` cannot change what may run. */
const BUILT_IN: readonly AllowlistEntry[] = [
  {
    bundle: "fastq-qc@1.1.0",
    digest: "sha256:0fa66b87b9a6cd697c6b375464568a859e0eec91d964c6d357258007b06970f9",
    images: [FASTQC],
  },
  {
    bundle: "fastq-qc@1.2.0",
    digest: "sha256:471ac37d34ca11e5a5b681a3c453612e35479b869fb20f334b6fa6a7d34360f4",
    images: [FASTQC],
  },
];

/** The entries that bear a bundle's name, whatever their digests. */
export function entriesNamed({ allowlist }: Pick<Settings, "allowlist">, name: string): AllowlistEntry[] {
  return [...allowlist, ...BUILT_IN].filter((entry) => entry.bundle === name);
}

/** The digest is the authority: where the bundle's bytes were found does not matter. */
export function allowlistEntry(
  settings: Pick<Settings, "allowlist">,
  { name, digest }: Pick<Bundle, "name" | "digest">,
): AllowlistEntry | undefined {
  return entriesNamed(settings, name).find((entry) => entry.digest === digest);
}
