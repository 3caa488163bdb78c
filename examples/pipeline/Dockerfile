FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends bcftools bwa freebayes samtools && rm -r /var/lib/apt/lists
