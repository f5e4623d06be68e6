// What tuning does differently on a GPU and on a CPU.
import type { Phase, Setting } from '@ms/scheduler';
import { type Goal, residentOf } from './goal.js';
import type { Figures, Recipe } from './recipe.js';

/** A leap orders a region of a CPU function anew. The other two make a few moves before or after allocation. */
export type Change = 'leap' | Phase;

/** In the order of the climb. A change before allocation would undo those after it. */
export const CHANGES: readonly Change[] = ['leap', 'pre-ra', 'post-ra'];

/** The candidates that suit one kind of processor. */
export interface Profile {
  /** LLVM's schedulers, other than its default. */
  readonly schedulers: readonly string[];
  /** Further candidates, which learn nothing from one another. */
  readonly recipes: readonly Recipe[];
  /** Lines of searches, beyond those that the goal calls for. */
  readonly extraLines: number;
  /** The most searches in one line, if fewer than usual. */
  readonly searches?: number;
  /** What the searches of one line aim at. */
  aim(goal: Goal, plain: Figures, line: number): Record<string, Setting>;
  /** The share of the effort that a line's search after allocation gets. At 0 there is none. */
  readonly postRaEffort: number;
  /** Without timings: how many rounds of each change the best candidate goes through. */
  readonly rounds: readonly (readonly [Change, number])[];
  /** Whether a variation can be guided by the processor's model. Otherwise its moves are blind, and it cannot leap. */
  readonly isGuided: boolean;
  /** The instructions beyond which a block gets fewer candidates. */
  readonly hugeBlock: number;
}

/** The search predicts the allocator well, and after allocation little can move. */
export const GPU: Profile = {
  schedulers: [
    'gcn-max-ilp',
    'gcn-max-memory-clause',
    'gcn-iterative-minreg',
    'gcn-iterative-ilp',
    'gcn-iterative-max-occupancy-experimental',
  ],
  recipes: [],
  extraLines: 0,
  aim(goal, plain, line): Record<string, Setting> {
    if (goal === 'latency') return { goal: 'occupancy', waves: residentOf(plain) ?? 0 };
    const packed = line % 2 === 1;
    return typeof goal === 'object' ? { waves: goal.waves, packed } : { goal, packed };
  },
  postRaEffort: 0.3,
  rounds: [],
  isGuided: false,
  hugeBlock: 6000,
};

const CPU_AIMS: readonly Record<string, Setting>[] = [{ margin: 1 }, { goal: 'occupancy' }, { margin: -1 }];

/** The allocator's spills are erratic. So each line keeps another number of registers in hand, and the best is varied. */
export const CPU: Profile = {
  schedulers: ['converge', 'ilpmax', 'ilpmin'],
  recipes: [{ steps: { 'pre-ra': { from: 'source', settings: { moves: 0 }, seed: 0 } } }],
  extraLines: 1,
  aim: (_goal, _plain, line) => CPU_AIMS[line % CPU_AIMS.length],
  postRaEffort: 1,
  rounds: [
    ['leap', 4],
    ['pre-ra', 14],
    ['post-ra', 12],
  ],
  isGuided: true,
  hugeBlock: 2000,
};

/**
 * The candidates that an effort pays for, where the largest block has `size` instructions. Building a graph takes time by
 * the square of that, most of all after allocation, so a huge block gets fewer candidates and none of that phase.
 */
export function affordable(profile: Profile, size: number): Profile {
  const share = (profile.hugeBlock / size) ** 2;
  if (share >= 1) return profile;
  const rounds = profile.rounds.flatMap(([change, count]) =>
    change === 'post-ra' ? [] : [[change, share * count] as const],
  );
  return { ...profile, rounds, extraLines: -1, searches: 1, postRaEffort: 0 };
}
