import { plural } from "../../core/text.ts";
import { html } from "../../report/markup.ts";
import type { Center } from "../content/collect.ts";
import { causesOf } from "./causes.ts";
import { badge, copyable, heading, type Page, suggest } from "./parts.ts";

export interface Feature {
  name: string;
  on: boolean;
  /** What holds now. It names no folder. */
  state: string;
  /** A command or a line of settings that turns it on. */
  fix: string;
}

export function featuresOf({ settings, miniwdl, bundles }: Center): Feature[] {
  const { store_root, runs_root, input_roots, draft_testing, images } = settings;
  const feature = (name: string, on: unknown, when: string, otherwise: string, fix: string) => ({
    name,
    on: Boolean(on),
    state: on ? when : otherwise,
    fix,
  });
  const mapped = Object.keys(images).length;
  const allowed = bundles.filter(({ allowlisted }) => allowlisted).length;
  return [
    feature(
      "Checks and graphs",
      miniwdl,
      `miniwdl ${miniwdl} was at hand.`,
      "They need miniwdl 1.13 or later.",
      "pipx install miniwdl",
    ),
    feature(
      "Drafts and installs",
      store_root,
      "A store root is set.",
      "Name a private folder in benchlock.json.",
      '"store_root": "STORE"',
    ),
    feature(
      "Testing drafts",
      store_root && draft_testing,
      "Each test still takes an approval of its own.",
      "A test runs a draft's commands in a sandbox. With a store, allow that in benchlock.json.",
      '"draft_testing": true',
    ),
    feature(
      "Pinned images",
      mapped,
      `The settings pin ${plural(mapped, "image")}.`,
      "A task that names its image by a tag needs a pin.",
      "benchlock images lock FIXTURES",
    ),
    feature(
      "Approved runs",
      runs_root && input_roots.length,
      `${plural(allowed, "bundle")} may run, on files from ${plural(input_roots.length, "input root")}.`,
      "Name the folders to read from, and a private one for the runs, in benchlock.json.",
      '"input_roots": ["DATA"], "runs_root": "RUNS"',
    ),
  ];
}

export function setupPage(center: Center): Page {
  const items = featuresOf(center).map(
    ({ name, on, state, fix }) =>
      html`<li>${badge(on ? { label: "On", tone: "pass" } : { label: "Off", tone: "neutral" })}<div><h2>${name}</h2><p>${state}</p>${!on && copyable(fix)}</div></li>`,
  );
  const unread = [...new Set(center.problems.map(({ code }) => code))];
  const body = [
    heading("Set-up", {
      lead: "What the settings allowed where this site was built. Whatever stores or runs something is off until you turn it on.",
    }),
    html`<ul class="features">${items}</ul>`,
    causesOf("What was left out of this site", unread),
    suggest([
      ["See which sandboxes a machine can enforce, and how to mend the others.", ["doctor"]],
      ["Give an agent these commands: have its MCP client start this.", ["mcp", "--config", "benchlock.json"]],
    ]),
  ];
  return { path: "setup.html", section: "setup", title: "Set-up", body };
}
