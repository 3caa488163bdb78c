version 1.0

import "samtools.wdl"

workflow bam_qc {
  meta {
    description: "Counts and describes the alignments in a BAM file."
  }

  parameter_meta {
    bam: "The alignments."
    bai: "Their index. With it, reads are also counted by contig."
  }

  input {
    File bam
    File? bai
  }

  call samtools.describe { input: bam = bam }

  if (defined(bai)) {
    call samtools.count_by_contig { input: bam = bam, bai = select_first([bai]) }
  }

  output {
    File flagstat = describe.flagstat
    File stats = describe.stats
    File? idxstats = count_by_contig.idxstats
  }
}
