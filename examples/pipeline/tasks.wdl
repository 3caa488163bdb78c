version 1.1

task align {
  input {
    File reads_1
    File reads_2
    File reference
    String sample
  }
  command <<<
    set -euo pipefail
    bwa index -p index '~{reference}'
    # With -K, the alignments do not depend on the number of threads.
    bwa mem -K 10000000 -R '@RG\tID:1\tSM:~{sample}' index '~{reads_1}' '~{reads_2}' | samtools sort -o aligned.bam
    samtools index aligned.bam
  >>>
  output {
    File bam = "aligned.bam"
    File bai = "aligned.bam.bai"
  }
  runtime {
    container: "pipeline-tools:1"
    cpu: 1
    memory: "1 GiB"
  }
}

task split {
  input {
    File reference_index
    Int window
  }
  command <<<
    awk -v size=~{window} '{
      for (start = 0; start < $2; start += size) print $1 ":" start "-" (start + size < $2 ? start + size : $2)
    }' '~{reference_index}'
  >>>
  output {
    Array[String] regions = read_lines(stdout())
  }
  runtime {
    container: "pipeline-tools:1"
    cpu: 1
    memory: "256 MiB"
  }
}

task freebayes {
  input {
    File bam
    File bai
    File reference
    File reference_index
    String region
  }
  command <<<
    freebayes --fasta-reference '~{reference}' --region '~{region}' --vcf part.vcf '~{bam}'
  >>>
  output {
    File vcf = "part.vcf"
  }
  runtime {
    container: "pipeline-tools:1"
    cpu: 1
    memory: "512 MiB"
  }
}

task merge {
  input {
    Array[File] parts
  }
  command <<<
    set -euo pipefail
    bcftools concat --file-list '~{write_lines(parts)}' | bcftools view --include 'QUAL >= 20' -Oz -o calls.vcf.gz
    bcftools index --tbi calls.vcf.gz
  >>>
  output {
    File vcf = "calls.vcf.gz"
    File index = "calls.vcf.gz.tbi"
  }
  runtime {
    container: "pipeline-tools:1"
    cpu: 1
    memory: "256 MiB"
  }
}
