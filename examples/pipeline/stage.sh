#!/bin/sh
# Turns the NA12878 example of Debian's freebayes package back into read pairs, and copies its reference and truth.
set -eu
examples=${1:-/usr/share/doc/freebayes/examples/tiny}
mkdir -p data
cp "$examples/q.fa" "$examples/q.fa.fai" data/
cp "$examples/NA12878.chr22.tiny.giab.vcf" data/truth.vcf
samtools sort -n "$examples/NA12878.chr22.tiny.bam" |
  samtools fastq -1 data/reads_1.fastq -2 data/reads_2.fastq -s /dev/null -0 /dev/null -
printf 'q\t100\t12300\n' >data/confident.bed
