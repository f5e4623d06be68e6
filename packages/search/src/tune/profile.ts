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
  /** What the searches of one line aim at. */
  aim(goal: Goal, plain: Figures, line: number): Record<string, Setting>;
  /** The share of the effort that a line's search after allocation gets. */
  readonly postRaEffort: number;
  /** Without timings: how many rounds of each change the best candidate goes through. */
  readonly rounds: readonly (readonly [Change, number])[];
  /** Whether a variation can be guided by the processor's model. Otherwise its moves are blind, and it cannot leap. */
  readonly isGuided: boolean;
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
};
