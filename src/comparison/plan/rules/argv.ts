import type { JsonPath } from "../../../core/json.ts";
import { quote } from "../../../core/text.ts";
import { placeholderIn, type Word, wordsOf } from "../tokens.ts";
import type { Token } from "../tool-schema.ts";
import { type Code, type Finding, finding } from "./finding.ts";

const FILE_EXTENSION =
  /\.(g?vcf|bcf|[bs]am|cram|bed|bai|crai|csi|tbi|fai|gzi|dict|fn?a|fasta|fq|fastq|b?gz|bz2|xz|zst|zip|tar|jar|py|pl|sh|r|txt|[ct]sv|json|ya?ml|ini|cfg|conf|config|list|intervals|interval_list|args|sdf|model|ckpt|pb|pt|h5|onnx|log|out)$/i;

const AS_LITERAL = 'If it is plain text, write it as {"literal": "…"}.';
const AS_STEPS =
  'For a pipe, write "steps": [{"argv": […], "stdout": "${scratch:piped}"}, {"argv": […, "${scratch:piped}"]}] in place of `argv`.';
const AS_PINNED = "Add the file to `inputs`, pin it, and name it as ${input:ID}.";

interface TextRule {
  code: Code;
  matches: RegExp;
  is: string;
  hint: string;
  /** Also holds for the parts of a join, which exists to attach options and to name files under a placeholder. */
  inJoin?: true;
}

/** The first that matches names the cause. */
const TEXT_RULES: TextRule[] = [
  {
    code: "argv_shell_like",
    matches: /\s(\||>|&&)\s/,
    is: "is a shell's command line",
    hint: `No shell reads it. ${AS_STEPS}`,
    inJoin: true,
  },
  {
    code: "placeholder_partial",
    matches: /\$\{/,
    is: "holds a placeholder that is not the whole token",
    hint: 'Give it a token of its own, or write {"join": ["--ref=", "${binding:reference_fasta}"]}.',
    inJoin: true,
  },
  {
    code: "argv_url",
    matches: /:\/\/|(^|=)(file|data|https?|ftp|s3|gs):/i,
    is: "is a URL",
    hint: `Tools have no network. ${AS_PINNED}`,
    inJoin: true,
  },
  {
    code: "argv_traversal",
    matches: /(^|[/\\=])\.\.($|[/\\])/,
    is: "climbs out of a folder",
    hint: AS_PINNED,
    inJoin: true,
  },
  {
    code: "argv_response_file",
    matches: /^@/,
    is: "names a response file",
    hint: "List its arguments in the argv.",
    inJoin: true,
  },
  {
    code: "argv_shell_like",
    matches: /[;&|<>`$*?'"(){}\p{Cc}]|^~/u,
    is: "looks like shell syntax",
    hint: `No shell reads it. ${AS_STEPS} ${AS_LITERAL}`,
    inJoin: true,
  },
  {
    code: "argv_attached_option",
    matches: /^-.*[=\s]/,
    is: "joins an option to its value",
    hint: 'Write two tokens or, where the tool insists, {"literal": "--mode=fast"} or {"join": ["--ref=", "${…}"]}.',
  },
  {
    code: "argv_unpinned_path",
    matches: /[/\\]|^\.$|^[A-Za-z]:$/,
    is: "is a path that the plan does not pin",
    hint: `${AS_PINNED} ${AS_LITERAL}`,
  },
  {
    code: "argv_unpinned_path",
    matches: FILE_EXTENSION,
    is: "names a file that the plan does not pin",
    hint: `${AS_PINNED} ${AS_LITERAL}`,
  },
];

/** The specification's rules for the text of an argv. Placeholders have their own. */
export function argvFindings(argv: readonly Token[], at: JsonPath): Finding[] {
  const bareJoins = argv.flatMap((token, index) =>
    typeof token === "object" && "join" in token && !token.join.some(placeholderIn)
      ? [finding([...at, index], "command_form", "A join needs a placeholder among its parts.", AS_LITERAL)]
      : [],
  );
  return [...wordsOf(argv, at).flatMap(textFindings), ...bareJoins];
}

function textFindings({ text, at, joined, placeholder }: Word): Finding[] {
  const rule = placeholder
    ? undefined
    : TEXT_RULES.find(({ matches, inJoin }) => (inJoin || !joined) && matches.test(text));
  return rule ? [finding(at, rule.code, `The token ${quote(text)} ${rule.is}.`, rule.hint)] : [];
}
