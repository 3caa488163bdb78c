import type { History } from "../../gate/history/history.ts";
import { historyHtml } from "../../report/history-page.ts";
import { empty, heading, type Page } from "./parts.ts";
import { type Scope, suggest } from "./steps.ts";

export function accuracyPage(history: History, scope: Scope): Page {
  const none = [
    empty("No run with verified scores was given."),
    suggest(scope, [
      ["Run a comparison.", ["execute", "PLAN.json", "--out", "EVIDENCE"]],
      ["Show its scores here.", ["center", "--out", "SITE", "--evidence", "EVIDENCE", "--accuracy"]],
    ]),
  ];
  const body = [
    heading("Accuracy", { lead: "The aggregate scores of comparisons over time. No variant is named." }),
    history.runs.length > 0 ? historyHtml(history) : none,
  ];
  return { path: "accuracy.html", section: "accuracy", title: "Accuracy", body };
}
