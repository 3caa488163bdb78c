version 1.1

import "tasks.wdl"

workflow germline {
  input {
    File reads_1
    File reads_2
    File reference
    File reference_index
    String sample
    Int window = 4000
  }

  call tasks.align { input: reads_1, reads_2, reference, sample }
  call tasks.split { input: reference_index, window }

  scatter (region in split.regions) {
    call tasks.freebayes { input: bam = align.bam, bai = align.bai, reference, reference_index, region }
  }

  call tasks.merge { input: parts = freebayes.vcf }

  output {
    File vcf = merge.vcf
    File vcf_index = merge.index
  }
}
