import axe from "axe-core";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { which } from "./tools.ts";

export const DESKTOP = { viewport: { width: 1280, height: 900 } };
export const MOBILE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

/** The Chromium on PATH, with its own traffic turned off. */
export function launch() {
  return chromium.launch({ executablePath: which("chromium"), args: ["--disable-gpu", "--disable-quic"] });
}

/** A new page. `mishaps` collects its script errors, refused loads and dialogs. */
export async function openPage(browser, options) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("console", (message) => message.type() === "error" && mishaps.push(message.text()));
  page.on("requestfailed", (request) => mishaps.push(request.url()));
  page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
  return { page, mishaps };
}

/** What axe-core finds, of any impact. */
export async function accessibilityFindings(page) {
  await page.evaluate(axe.source);
  // Preloading would fetch the style sheet by script, which the page's policy forbids.
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  return violations.map(({ id, impact, nodes }) => `${impact} ${id}: ${nodes[0].html.slice(0, 200)}`);
}
