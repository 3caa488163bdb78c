import { onTestFinished, vi } from "vitest";

/** Moves this process's date on, for the rest of the test. */
export function clockAhead(milliseconds) {
  vi.setSystemTime(Date.now() + milliseconds);
  onTestFinished(() => vi.useRealTimers());
}
