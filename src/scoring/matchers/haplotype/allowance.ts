/** In steps, each of which is about one base compared. A hard region of a real genome takes under a million. */
const MOST = 30_000_000;
const A_RECORD = 10_000;

/** Bounds a search's work in proportion to its records. What easy ones leave over is saved up for a hard region. */
export class Allowance {
  #left = MOST;

  get spent(): boolean {
    return this.#left <= 0;
  }

  earn(): void {
    this.#left = Math.min(MOST, Math.max(0, this.#left) + A_RECORD);
  }

  spend(steps: number): void {
    this.#left -= steps;
  }
}
