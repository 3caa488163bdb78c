version 1.0

workflow fastq_qc {
  meta {
    description: "Runs FastQC on each file of reads."
  }

  parameter_meta {
    reads: "FASTQ files, plain or gzipped. Each gets a report of its own."
  }

  input {
    Array[File]+ reads
  }

  scatter (fastq in reads) {
    call fastqc { input: fastq = fastq }
  }

  output {
    Array[File] html_reports = fastqc.html
    Array[File] zip_reports = fastqc.archive
  }
}

task fastqc {
  input {
    File fastq
  }

  command <<<
    set -euo pipefail
    # The path comes through a file, so the shell never reads it as code.
    path=$(cat '~{write_lines([fastq])}')
    # FastQC names its reports after its input, and takes a name that starts with "stdin" to mean standard input.
    name=$(printf %s "${path##*/}" | tr -c 'A-Za-z0-9._-' _ | tail -c 200 | sed -e 's/^[.-]/_/' -e 's/^stdin/_&/')
    mkdir reads reports
    ln -s "$path" "reads/$name"
    fastqc --quiet --noextract --dir . --outdir reports "reads/$name"
  >>>

  output {
    File html = glob("reports/*_fastqc.html")[0]
    File archive = glob("reports/*_fastqc.zip")[0]
  }

  runtime {
    docker: "quay.io/biocontainers/fastqc:0.12.1--hdfd78af_0@sha256:e194048df39c3145d9b4e0a14f4da20b59d59250465b6f2a9cb698445fd45900"
    cpu: 1
    memory: "1 GiB"
  }
}
