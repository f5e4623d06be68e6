import { compareFigures, type Goal } from './goal.js';
import type { Figures, Outcome } from './recipe.js';

/** The candidates of one function, the best first. */
export class Standings {
  /** Each with its place in the fixed list of all candidates, so that timing decides no tie. */
  private readonly entries: { readonly outcome: Outcome; readonly place: number }[] = [];
  withoutHints: Outcome | undefined;

  constructor(
    private readonly goal: Goal,
    readonly plain: Outcome,
    private readonly baseline: Figures | undefined,
  ) {
    this.add(plain, 0);
  }

  get all(): Outcome[] {
    return this.entries.map(({ outcome }) => outcome);
  }

  /** The plain compile if there is nothing else. */
  get best(): Outcome {
    return this.entries[0]?.outcome ?? this.plain;
  }

  /** Those that LLVM scheduled. */
  get ofLlvm(): Outcome[] {
    return this.all.filter(({ recipe }) => 'llvmScheduler' in recipe);
  }

  /** Without those whose code a better placed one has too. */
  get distinct(): Outcome[] {
    return this.all.filter(
      ({ digest }, at, all) => digest === undefined || all.findIndex((it) => it.digest === digest) === at,
    );
  }

  compare(a: Figures, b: Figures): number {
    return compareFigures(this.goal, this.plain.figures, a, b, this.baseline);
  }

  add(outcome: Outcome, place: number, isForShow = false): void {
    if (isForShow) {
      if (this.compare(outcome.figures, (this.withoutHints ?? outcome).figures) <= 0) this.withoutHints = outcome;
      return;
    }
    this.entries.push({ outcome, place });
    this.entries.sort((a, b) => this.compare(a.outcome.figures, b.outcome.figures) || a.place - b.place);
  }

  dropBest(): void {
    this.entries.shift();
  }
}
