/** An axis has four steps of one of these sizes, so that its ticks are round numbers. */
const STEPS = [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.0025, 0.005, 0.01, 0.02, 0.025, 0.05, 0.1, 0.15, 0.2];

export interface Axis {
  ticks: number[];
  /** From 0 at the first tick to 1 at the last. */
  place(value: number): number;
}

/** The shortest axis, within 0 to 1, that holds these proportions. */
export function axisFor(values: readonly number[]): Axis {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b), 1), values.reduce((a, b) => Math.max(a, b), 0)];
  const ticksOf = (step: number) => {
    const first = 1 - step * Math.max(4, Math.ceil((1 - low) / step - 1e-9));
    return [0, 1, 2, 3, 4].map((steps) => Number((first + steps * step).toFixed(4)));
  };
  const ticks = STEPS.map(ticksOf).find((it) => Math.min(...it) >= 0 && Math.max(...it) >= high) ?? ticksOf(0.25);
  const [first, last] = [Math.min(...ticks), Math.max(...ticks)];
  return { ticks, place: (value) => (value - first) / (last - first) };
}
