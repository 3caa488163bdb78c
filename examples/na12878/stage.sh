#!/bin/sh
# Copies the NA12878 example of Debian's freebayes package into data/, and writes the regions.
set -eu
examples=${1:-/usr/share/doc/freebayes/examples/tiny}
mkdir -p data
for name in q.fa q.fa.fai NA12878.chr22.tiny.bam NA12878.chr22.tiny.bam.bai NA12878.chr22.tiny.giab.vcf; do
  cp "$examples/$name" data/
done
printf 'q\t100\t12300\n' >data/confident.bed
