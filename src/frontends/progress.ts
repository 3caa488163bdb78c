import type { MultiBar, SingleBar } from "cli-progress";
import type { Host } from "../core/host.ts";
import { formatBytes } from "../core/text.ts";
import { inert } from "../report/terminal.ts";

interface Gauge {
  label: string;
  /** Between 0 and 1, where the total is known. */
  fraction?: number;
  detail: string;
}

interface Display {
  show(gauge: Gauge): void;
  end(): void;
}

/** Work that ends before the first tick shows nothing. */
function ticking(milliseconds: number, display: () => Display): Host["progress"] {
  return (label, total, status) => {
    const started = Date.now();
    const view = display();
    let done = 0;
    const timer = setInterval(() => {
      const seconds = `${Math.round((Date.now() - started) / 1000)} s`;
      const fraction = total ? Math.min(1, done / total) : undefined;
      const amount = total ? `${formatBytes(done)} of ${formatBytes(total)}` : status?.();
      const detail = amount ? `${amount}, ${seconds}` : seconds;
      view.show({ label: inert(label), fraction, detail });
    }, milliseconds).unref();
    return {
      advance: (bytes) => {
        done += bytes;
      },
      done: () => {
        clearInterval(timer);
        view.end();
      },
    };
  };
}

/** A line every ten seconds, for logs. */
export function progressLines(write: (line: string) => void): Host["progress"] {
  return ticking(10_000, () => ({ show: ({ label, detail }) => write(`${label}: ${detail}`), end() {} }));
}

/** Bars on a terminal, cleared when the work ends. */
export function progressBars(stream: NodeJS.WriteStream): Host["progress"] {
  const library = import("cli-progress");
  let bars: MultiBar | undefined;
  let active = 0;
  return ticking(250, () => {
    let bar: SingleBar | undefined;
    return {
      async show(gauge) {
        const { MultiBar } = await library;
        bars ??= new MultiBar({
          stream,
          clearOnComplete: true,
          format: (_, __, payload) => drawGauge(payload as Gauge),
        });
        if (!bar) active += 1;
        bar ??= bars.create(1, 0, gauge);
        bar.update(gauge);
      },
      end() {
        if (!bar) return;
        bars?.remove(bar);
        active -= 1;
        if (active === 0) bars?.stop();
      },
    };
  });
}

function drawGauge({ label, fraction, detail }: Gauge): string {
  const bar = fraction === undefined ? "" : `${"█".repeat(Math.round(fraction * 24)).padEnd(24, "░")} `;
  return `${label} ${bar}${detail}`;
}
