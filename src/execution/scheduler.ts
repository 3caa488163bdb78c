import type { Resources } from "../isolation/spec.ts";

/** Starts work in the order that it arrives, whenever what it reserves fits. Work that never could fit runs alone. */
export class Scheduler {
  readonly #free: Resources;
  readonly #waiting: { needs: Resources; start(): void }[] = [];
  #running = 0;

  constructor(capacity: Resources) {
    this.#free = { ...capacity };
  }

  /** Resolves to nothing when `signal` ends the wait. */
  async run<Result>(needs: Resources, signal: AbortSignal, work: () => Promise<Result>): Promise<Result | undefined> {
    if (signal.aborted || !(await this.#turn(needs, signal))) return undefined;
    try {
      return await work();
    } finally {
      this.#reserve(needs, -1);
      this.#admit();
    }
  }

  #turn(needs: Resources, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const leave = () => {
        this.#waiting.splice(this.#waiting.indexOf(entry), 1);
        resolve(false);
        queueMicrotask(() => this.#admit());
      };
      const start = () => {
        signal.removeEventListener("abort", leave);
        resolve(true);
      };
      const entry = { needs, start };
      signal.addEventListener("abort", leave, { once: true });
      this.#waiting.push(entry);
      this.#admit();
    });
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next && this.#fits(next.needs); next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#reserve(next.needs, 1);
      next.start();
    }
  }

  #fits({ cpus, memory_bytes }: Resources): boolean {
    return this.#running === 0 || (cpus <= this.#free.cpus && memory_bytes <= this.#free.memory_bytes);
  }

  #reserve({ cpus, memory_bytes }: Resources, sign: 1 | -1): void {
    this.#running += sign;
    this.#free.cpus -= sign * cpus;
    this.#free.memory_bytes -= sign * memory_bytes;
  }
}
