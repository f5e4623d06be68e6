import type { Heuristic } from '../heuristic.js';
import type { Observer } from '../observer.js';

/** Counts, for one region, the picks in which each heuristic saw a difference that counted. */
export class Tally {
  readonly picks = new Map<string, number>();

  constructor(heuristics: readonly Heuristic[]) {
    for (const { name } of heuristics) this.picks.set(name, 0);
  }

  /** One pick. A name may come more than once. */
  add(names: readonly string[]): void {
    for (let i = 0; i < names.length; i++) {
      if (names.indexOf(names[i]) === i) this.picks.set(names[i], (this.picks.get(names[i]) ?? 0) + 1);
    }
  }
}

/** An observer that sums the tallies of all regions and stages, those of reverted orders too. */
export function pickCounter(): Required<Pick<Observer, 'tally'>> & { readonly picks: Map<string, number> } {
  const picks = new Map<string, number>();
  return {
    picks,
    tally(more) {
      for (const [name, count] of more) picks.set(name, (picks.get(name) ?? 0) + count);
    },
  };
}
