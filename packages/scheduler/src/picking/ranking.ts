import type { Heuristic, Score, Zone } from '../heuristic.js';
import { type BulkScore, bulkFormOf } from './scores.js';

/** One score of a heuristic. */
export interface Sieve {
  readonly name: string;
  readonly isActive: ((zone: Zone) => boolean) | undefined;
  /** Undefined for a heuristic that can only compare. */
  readonly score: Score | undefined;
  readonly bulk: BulkScore | undefined;
  /** Its heuristic, and all that follow. */
  readonly rest: readonly Heuristic[];
}

/** A plan's heuristics, in the forms that picking needs. Many regions share one. */
export class Ranking {
  readonly sieves: Sieve[] = [];
  readonly acrossZones: readonly Heuristic[];

  readonly heuristics: readonly Heuristic[];

  constructor(heuristics: readonly Heuristic[]) {
    this.heuristics = [...heuristics];
    this.acrossZones = heuristics.filter((heuristic) => heuristic.acrossZones);
    for (const [index, heuristic] of heuristics.entries()) {
      const isActive = heuristic.isActive?.bind(heuristic);
      for (const score of heuristic.compare.scores ?? [undefined]) {
        const bulk = score && bulkFormOf(score);
        this.sieves.push({ name: heuristic.name, isActive, score, bulk, rest: heuristics.slice(index) });
      }
    }
  }

  /** A stage may change its list in place. */
  isOf(heuristics: readonly Heuristic[]): boolean {
    if (heuristics.length !== this.heuristics.length) return false;
    for (let i = 0; i < heuristics.length; i++) if (heuristics[i] !== this.heuristics[i]) return false;
    return true;
  }
}
