export const numbers = (count) => Array.from({ length: count }, (_, index) => index);

/** Without an image, it runs on the host's programs. */
export const task = (name, image) => `task ${name} {
  input {
    File text
    Int n
    String prefix = "part"
    Boolean sorted = false
    Int threads = 1
    String? note
    String image = "${image ?? ""}"
  }
  String name = "~{prefix}.~{n}.txt"
  command <<<
    set -euo pipefail
    head -n ~{n + 1} '~{text}' ~{true="| sort" false="" sorted} > '~{name}'
    echo '~{default="" note}' >&2
    wc -l < '~{name}'
  >>>
  output {
    File part = name
    Int lines = read_int(stdout())
  }
  runtime {
    ${image ? "docker: image" : ""}
    cpu: threads
    memory: "~{256 * threads} MiB"
  }
  parameter_meta {
    text: {description: "The file to cut.", category: "required"}
    n: {description: "The last line to keep.", category: "required"}
  }
}
`;

export function library(tasks, image) {
  const all = numbers(tasks).map((n) => task(`t${n}`, image));
  return `version 1.0\n${all.join("")}`;
}
