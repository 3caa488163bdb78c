import type { Problem } from "../../core/problems.ts";
import { quote } from "../../core/text.ts";
import { problem } from "../codes.ts";
import type { Description } from "./describe.ts";

/** Without its password or query, either of which may be a credential. */
export function quoteUrl(url: string): string {
  return quote(url.replace(/\/\/[^/]*@/, "//").replace(/\?.*/s, ""), 300);
}

/** The URLs that the WDL itself would hand a task as files. Those among the inputs are refused with the inputs. */
export function urlProblems({ urls, given }: Description): Problem[] {
  const inputs = new Set(given.flatMap(({ paths }) => paths.map(({ path }) => path)));
  return urls
    .filter(({ url }) => !inputs.has(url))
    .map(({ task, name, url, place }) =>
      problem("wdl_file_url", `The task ${task} would get ${quoteUrl(url)} as ${name}, and nothing is fetched.`, {
        ...place,
        hint: "Save a copy, and give it as an input in place of the URL.",
      }),
    );
}
