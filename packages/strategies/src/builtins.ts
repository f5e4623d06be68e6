import type { MachineFunction, Phase } from '@ms/mir';
import { type Strategy, StrategyError } from '@ms/scheduler';
import type { Target } from '@ms/targets';
import { cpuDefault } from './cpu.js';
import { gcnMaxIlp, gcnMaxMemoryClause, gcnMaxOccupancy, gcnPostRa } from './gcn/strategies.js';
import { converge, postRaGeneric } from './generic.js';
import { interleave } from './interleave/index.js';
import { gcnIterativeIlp, gcnIterativeMaxOccupancy, gcnIterativeMinReg } from './iterative/strategies.js';
import { ilpMax, ilpMin } from './orders/ilp.js';
import { listBurr } from './orders/list-burr.js';
import { random, source } from './plain-orders.js';
import { si } from './si/index.js';

/** What the choice of a built-in strategy depends on. */
export interface StrategyContext {
  readonly target: Target;
  /** Its `amdgpu-sched-strategy` attribute chooses the default. */
  readonly fn?: MachineFunction;
  /** `pre-ra` by default. */
  readonly phase?: Phase;
}

interface Builtin {
  readonly summary: string;
  readonly create: (context: StrategyContext) => Strategy;
  /** The value of `amdgpu-sched-strategy` that selects it. */
  readonly attribute?: string;
  /** So is any whose name starts with `gcn-`. */
  readonly isForGcn?: boolean;
}

const BUILTINS: Readonly<Record<string, Builtin>> = {
  default: { summary: "The target's own strategy, with its own mutations", create: targetDefault },
  converge: { summary: "LLVM's generic scheduler, without the target's mutations", create: converge },
  'gcn-max-occupancy': { summary: 'The most waves, then the fewest stalls', create: gcnMaxOccupancy },
  'gcn-max-ilp': { summary: 'The fewest stalls within one wave', create: gcnMaxIlp, attribute: 'max-ilp' },
  'gcn-max-memory-clause': {
    summary: 'Long clauses of memory accesses',
    create: gcnMaxMemoryClause,
    attribute: 'max-memory-clause',
  },
  'gcn-iterative-minreg': {
    summary: 'The fewest registers, whatever the stalls',
    create: gcnIterativeMinReg,
    attribute: 'iterative-minreg',
  },
  'gcn-iterative-ilp': {
    summary: 'The critical path first, unless that costs waves',
    create: gcnIterativeIlp,
    attribute: 'iterative-ilp',
  },
  'gcn-iterative-max-occupancy-experimental': {
    summary: 'The most waves, falling back on the fewest registers',
    create: gcnIterativeMaxOccupancy,
    attribute: 'iterative-maxocc',
  },
  si: { summary: 'Blocks around long loads, ordered to hide them', create: si, isForGcn: true },
  interleave: {
    summary: 'Spreads accesses and vector work among matrix instructions',
    create: ({ phase }) => interleave(phase),
    isForGcn: true,
  },
  'gcn-post-ra': { summary: 'The AMDGPU default after register allocation', create: gcnPostRa },
  'post-ra-generic': { summary: "LLVM's generic scheduler after register allocation", create: postRaGeneric },
  ilpmax: { summary: 'By expression trees, with the most parallelism', create: ilpMax },
  ilpmin: { summary: 'By expression trees, with the least parallelism', create: ilpMin },
  'list-burr': { summary: 'Bottom-up register reduction, as for SelectionDAG', create: listBurr },
  source: { summary: 'Keeps the order', create: source },
  random: { summary: 'Any legal order, drawn from the seed', create: random },
};

/** The names that {@link builtinStrategy} knows. Where LLVM has the strategy, the name is that of `llc -misched=`. */
export const strategyNames: readonly string[] = Object.keys(BUILTINS);

/** A built-in strategy in a few words; undefined for an unknown name. */
export function strategySummary(name: string): string | undefined {
  return strategyNames.includes(name) ? BUILTINS[name].summary : undefined;
}

/** A built-in strategy by name. It throws if the name is unknown, or the strategy is for another kind of target. */
export function builtinStrategy(name: string, context: StrategyContext): Strategy {
  if (!strategyNames.includes(name)) {
    throw new StrategyError(
      `unknown strategy '${name}'; the built-in ones are ${strategyNames.join(', ')}${name === 'search' ? ', and @ms/search has that one' : ''}`,
    );
  }
  if ((name.startsWith('gcn-') || BUILTINS[name].isForGcn) && context.target.gcn === undefined) {
    throw new StrategyError(`strategy '${name}' is for GCN processors, and ${context.target.cpu} is not one`);
  }
  return BUILTINS[name].create(context);
}

function targetDefault(context: StrategyContext): Strategy {
  const { target, fn, phase = 'pre-ra' } = context;
  if (target.gcn === undefined) return cpuDefault(target, phase);
  if (phase === 'post-ra') return gcnPostRa();
  if (target.features.has('si-scheduler')) return si();
  // As in LLVM, a value that names no strategy gives the default.
  const requested = fn?.attributes.get('amdgpu-sched-strategy');
  const chosen = Object.values(BUILTINS).find(({ attribute }) => attribute !== undefined && attribute === requested);
  return chosen?.create(context) ?? gcnMaxOccupancy();
}
