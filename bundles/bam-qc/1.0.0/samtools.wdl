version 1.0

# Paths come through files, so the shell never reads them as code. samtools sees only fixed names.

task describe {
  input {
    File bam
  }

  command <<<
    set -euo pipefail
    ln -s "$(cat '~{write_lines([bam])}')" reads.bam
    # flagstat only warns of a file that ends early.
    samtools quickcheck -u reads.bam
    samtools flagstat reads.bam > flagstat.txt
    samtools stats reads.bam > stats.txt
  >>>

  output {
    File flagstat = "flagstat.txt"
    File stats = "stats.txt"
  }

  runtime {
    docker: "quay.io/biocontainers/samtools:1.20--h50ea8bc_0@sha256:d0ebd10e887e3ddd02d071f1ca7b649dc90dc6fb99a5ffd0f5ebf8611a1f92cc"
    cpu: 1
    memory: "1 GiB"
  }
}

task count_by_contig {
  input {
    File bam
    File bai
  }

  command <<<
    set -euo pipefail
    ln -s "$(cat '~{write_lines([bam])}')" reads.bam
    ln -s "$(cat '~{write_lines([bai])}')" reads.bam.bai
    samtools idxstats reads.bam > idxstats.txt
  >>>

  output {
    File idxstats = "idxstats.txt"
  }

  runtime {
    docker: "quay.io/biocontainers/samtools:1.20--h50ea8bc_0@sha256:d0ebd10e887e3ddd02d071f1ca7b649dc90dc6fb99a5ffd0f5ebf8611a1f92cc"
    cpu: 1
    memory: "512 MiB"
  }
}
