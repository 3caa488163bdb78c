import { defineProblems } from "../core/problems.ts";

export const problem = defineProblems({
  gzip_truncated: ["check", "A gzip or BGZF file ends before its stream does."],
  gzip_corrupt: ["check", "A gzip or BGZF file cannot be decompressed."],
  line_too_long: ["check", "A line of a data file is longer than the limit."],
  line_endings: ["check", "A data file ends its lines with a carriage return alone."],
  fasta_syntax: ["check", "A FASTA file has no sequence, a nameless one, or text that is not sequence."],
  fasta_duplicate_contig: ["check", "A FASTA file names one contig twice."],
  vcf_header: ["check", "A VCF has no sound `#CHROM` line before its records."],
  vcf_columns: ["check", "A VCF record lacks a column."],
  vcf_position: ["check", "A VCF record's POS is not a position."],
  vcf_allele: ["check", "A VCF record's REF or ALT is not an allele."],
  vcf_genotype: ["check", "A sample's GT names an allele that its record does not have."],
  vcf_sample_missing: ["check", "A VCF has no sample of the given name."],
  bed_syntax: ["check", "A BED line is not a contig, a start and an end."],
  bed_start_after_end: ["check", "A BED interval starts after it ends."],
  bed_unknown_contig: ["check", "A BED file names a contig that the reference lacks."],
  bed_contig_naming: ["check", "Two BED files spell one contig differently."],
  bed_past_contig_end: ["check", "A BED interval reaches past the end of its contig."],
  bed_empty_intersection: ["check", "The BED files have no base in common."],
  bed_not_intersection: ["check", "The effective BED is not the intersection of the other BEDs."],
  output_is_input: ["usage", "The file to write is one of the files to read."],
});
