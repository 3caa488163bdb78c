import { problem as authoring } from "../../authoring/codes.ts";
import { problem as comparison } from "../../comparison/codes.ts";
import { problem as core } from "../../core/codes.ts";
import type { Catalog } from "../../core/problems.ts";
import { own } from "../../core/text.ts";
import { problem as evidence } from "../../evidence/codes.ts";
import { problem as execution } from "../../execution/codes.ts";
import { problem as files } from "../../files/codes.ts";
import { problem as formats } from "../../formats/codes.ts";
import { problem as gate } from "../../gate/codes.ts";
import { problem as sandbox } from "../../isolation/codes.ts";
import { problem as lockbox } from "../../lockbox/codes.ts";
import { type Content, html } from "../../report/markup.ts";
import { problem as scoring } from "../../scoring/codes.ts";
import { problem as bundles } from "../../wdl/bundles/codes.ts";
import { problem as wdl } from "../../wdl/codes.ts";
import { problem as runs } from "../../wdl/runs/codes.ts";
import { section } from "./parts.ts";

const FOLDERS = [
  core,
  formats,
  files,
  sandbox,
  execution,
  evidence,
  scoring,
  wdl,
  bundles,
  runs,
  comparison,
  gate,
  lockbox,
  authoring,
];

const MEANINGS: Catalog = Object.assign({}, ...FOLDERS.map(({ catalog }) => catalog));

/** Problems by what their codes mean in general, which names no file. */
export function causesOf(title: string, codes: readonly string[]): Content {
  const items = codes.map((code) => html`<li>${own(MEANINGS, code)?.[1]} <code>${code}</code></li>`);
  return codes.length > 0 && section(title, html`<ul class="problems alert">${items}</ul>`);
}
