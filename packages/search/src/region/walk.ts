import type { Profile } from './profile.js';
import type { Sequence } from './sequence.js';

/** What one kind of annealing draws, and what it keeps. */
export interface Walk {
  /** The work of a draw, and of each position that its move changes. */
  readonly drawWork: number;
  readonly positionWork: number;
  isDone?(): boolean;
  /** Makes a move in the sequence, or gives false. */
  move(): boolean;
  /** Judges the move, whose pressure is in the profile. `cooling` falls from 1 to 0 as the work is used up. */
  keeps(cooling: number): boolean;
  /** The further work that the latest judgement took. */
  spent?(): number;
}

/** The one loop of random moves over a region's legal orders. It leaves the last order that was kept in `sequence`. */
export function walk(sequence: Sequence, profile: Profile, work: number, rules: Walk): void {
  for (let left = work; left > 0 && !rules.isDone?.(); left -= rules.drawWork) {
    if (!rules.move()) continue;
    const { first, last, previous } = sequence;
    left -= rules.positionWork * (last - first);
    profile.attempt(first, last, previous);
    if (rules.keeps(left / work)) {
      profile.accept(first, last);
      sequence.accept();
    } else sequence.undo();
    left -= rules.spent?.() ?? 0;
  }
}
