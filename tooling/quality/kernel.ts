import { basename } from 'node:path';
import { compareFigures } from '@ms/search/internal';
import { type Figures, llvmFigures, llvmVerifies, occupancyBeforeScheduling, type Subject } from './measure.js';
import type { Program, Tuning } from './ours.js';

const LLVM_SCHEDULERS = [
  'gcn-max-occupancy',
  'gcn-max-ilp',
  'gcn-max-memory-clause',
  'gcn-iterative-minreg',
  'gcn-iterative-ilp',
  'gcn-iterative-max-occupancy-experimental',
];

export type GoalName = 'occupancy' | 'latency';

/** One kernel under every contender. */
export interface KernelResult {
  readonly name: string;
  readonly plain: Figures;
  /** A plain compile ends below the waves that the kernel could have but for its registers. */
  readonly isRegisterLimited: boolean;
  /** The best of LLVM's six schedulers whose code verifies. */
  readonly llvm: Record<GoalName, Figures>;
  readonly search: Figures;
  readonly tune: Record<GoalName, Tuning>;
}

/** Negative if `a` is better than `b`, as `ms tune` ranks. */
export function rank(goal: GoalName, plain: Figures, a: Figures, b: Figures): number {
  return compareFigures(goal, { sgprs: 0, ...plain }, { sgprs: 0, ...a }, { sgprs: 0, ...b });
}

async function bestOfLlvm(subject: Subject, plain: Figures, goal: GoalName): Promise<Figures> {
  const better: [string, Figures][] = [];
  for (const scheduler of LLVM_SCHEDULERS) {
    const figures = await llvmFigures(subject, scheduler);
    if (figures && rank(goal, plain, figures, plain) < 0) better.push([scheduler, figures]);
  }
  for (const [scheduler, figures] of better.sort((a, b) => rank(goal, plain, a[1], b[1]))) {
    if (await llvmVerifies(subject, scheduler)) return figures;
  }
  return plain;
}

/** With `onlySpilling`, gives undefined for a kernel that does not spill, and tunes for occupancy alone. */
export async function measureKernel(
  program: Program,
  subject: Subject,
  onlySpilling: boolean,
): Promise<KernelResult | undefined> {
  const plain = await llvmFigures(subject, 'default');
  if (plain === null) throw new Error(`llc cannot compile ${subject.file} for ${subject.cpu}`);
  if (onlySpilling && plain.spills === 0) return undefined;
  const isRegisterLimited = plain.waves < (await occupancyBeforeScheduling(subject));
  // With no wave to gain and no spill to remove, the two goals ask for the same search and rank alike.
  const goalsDiffer = isRegisterLimited || plain.spills > 0;
  const occupancy = await program.tune(subject, goalsDiffer ? 'occupancy' : 'latency');
  return {
    name: basename(subject.file, '.ll'),
    plain,
    isRegisterLimited,
    llvm: {
      occupancy: await bestOfLlvm(subject, plain, 'occupancy'),
      latency: await bestOfLlvm(subject, plain, 'latency'),
    },
    tune: { occupancy, latency: onlySpilling ? occupancy : await program.tune(subject, 'latency') },
    search: await program.search(subject),
  };
}
