import { plural } from "../../core/text.ts";
import { html } from "../../report/markup.ts";
import type { Center } from "../content/collect.ts";
import { causesOf } from "./causes.ts";
import { badge, heading, type Page } from "./parts.ts";
import { commandLine, copyable, firstTest, type Scope, suggest } from "./steps.ts";

/** Something that a feature needs: what to say when it is lacking, and a command or a line of settings that gives it. */
type Need = [met: unknown, lack: string, fix: string];

export interface Feature {
  name: string;
  /** What holds now. It names no folder. */
  state: string;
  /** For the first thing that it lacks. Absent when the feature works. */
  fix?: string;
}

export function featuresOf({ settings, miniwdl, bundles, readiness }: Center, scope: Scope): Feature[] {
  const { store_root, runs_root, input_roots, draft_testing, images } = settings;
  const command = (...args: string[]) => commandLine(scope, args);
  const mapped = Object.keys(images).length;
  const allowed = bundles.filter(({ allowlisted }) => allowlisted).length;
  const checking: Need[] = [[miniwdl, "This needs miniwdl 1.13 or later.", "pipx install miniwdl"]];
  const running: Need[] = [...checking, [readiness.sandbox, "No sandbox works on this machine.", command("doctor")]];
  const root = (name: string, folder: string | undefined, usable: boolean, fix: string): Need[] => [
    [folder, `Name a private folder as the ${name} in benchlock.json.`, fix],
    [usable, `The ${name} must be a folder that you, and no other user, may change. Name another.`, fix],
  ];
  const store = root("store root", store_root, readiness.store, '"store_root": "STORE"');
  return [
    feature("Checks and graphs", `miniwdl ${miniwdl} was at hand.`, checking),
    feature("Fixture tests", `The probes passed under ${readiness.sandbox}.`, running),
    feature("Pinned images", `The settings pin ${plural(mapped, "image")}, and this machine has them all.`, [
      ...running,
      [mapped, "A task that names its image by a tag needs a pin.", command("images", "lock", "FIXTURES")],
      [readiness.images, "This machine cannot run every pinned image.", command("images", "pull", "FIXTURES")],
    ]),
    feature("Drafts and installs", "The store root can be used.", store),
    feature(
      "Testing drafts",
      "A test still takes an approval: its own, or that of a mission that names its fixtures.",
      [
        ...running,
        ...store,
        [
          draft_testing,
          "A test runs a draft's commands in a sandbox. Allow that in benchlock.json.",
          '"draft_testing": true',
        ],
      ],
    ),
    feature(
      "Approved runs",
      `${plural(allowed, "bundle")} may run, on files from ${plural(input_roots.length, "input root")}.`,
      [
        ...running,
        ...root("runs root", runs_root, readiness.runs, '"runs_root": "RUNS"'),
        [readiness.inputs, "Name folders to read from in benchlock.json. Each must exist.", '"input_roots": ["DATA"]'],
      ],
    ),
  ];
}

function feature(name: string, working: string, needs: readonly Need[]): Feature {
  const [, state = working, fix] = needs.find(([met]) => !met) ?? [];
  return { name, state, fix };
}

export function setupPage(center: Center, scope: Scope): Page {
  const items = featuresOf(center, scope).map(
    ({ name, state, fix }) =>
      html`<li>${badge(fix ? { label: "Off", tone: "neutral" } : { label: "On", tone: "pass" })}<div><h2>${name}</h2><p>${state}</p>${fix && copyable(fix)}</div></li>`,
  );
  const unread = [...new Set(center.problems.map(({ code }) => code))];
  const body = [
    heading("Set-up", {
      lead: "What worked on the machine that built this site. Whatever stores something, or runs on real data, is off until you turn it on.",
    }),
    html`<ul class="features">${items}</ul>`,
    causesOf("What was left out of this site", unread),
    firstTest(scope),
    suggest(
      scope,
      [
        ["See which sandboxes a machine can enforce, and how to mend the others.", ["doctor"]],
        [
          "Give an agent these commands: have its MCP client start this.",
          ["mcp", ...(scope.config ? [] : ["--config", "benchlock.json"])],
        ],
      ],
      "Going further",
    ),
  ];
  return { path: "setup.html", section: "setup", title: "Set-up", body };
}
