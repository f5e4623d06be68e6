/** Marsaglia's 32-bit xorshift generator. It uses no function whose rounding differs between engines. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  }

  /** An integer from 0 up to `limit`. */
  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** From 0 up to 1. */
  fraction(): number {
    let x = this.state;
    x ^= x << 13;
    x ^= x >>> 17;
    x ^= x << 5;
    this.state = x;
    return (x >>> 2) / 0x40000000;
  }

  /** From 1 to about `limit`, with each doubling equally likely. */
  scaleFree(limit: number): number {
    const low = 1 << this.below(32 - Math.clz32(limit));
    return low + this.below(low);
  }

  /** At least 0, with a tail that halves at each whole number: close to an exponential variate. */
  exponential(): number {
    const rest = this.fraction();
    return Math.clz32(this.state) + rest;
  }

  /** An index, each as likely as its weight. -1 if all are 0. */
  weighted(weights: readonly number[]): number {
    let left = this.fraction() * weights.reduce((sum, weight) => sum + weight, 0);
    return weights.findIndex((weight) => {
      left -= weight;
      return left < 0;
    });
  }
}
