import { parseMir } from '@ms/mir';
import type { Instr, Target } from '@ms/targets';
import type { BlockInstruction, BlockValues } from './block-input.js';
import { blockText } from './block-text.js';
import { timeline } from './metrics/timeline.js';
import { checkStrategy, StrategyError } from './plugin-check.js';
import { type ScheduleOptions, schedule } from './schedule.js';
import type { Run, Strategy } from './strategy.js';

/** The result of {@link scheduleBlock}. Cycles count from 0, and are those of {@link timeline}. */
export interface ScheduledBlock<Instruction> {
  /** Each instruction as it was given, with its `index` in the input and the cycle in which it issues. */
  readonly order: readonly { readonly instruction: Instruction; readonly index: number; readonly cycle: number }[];
  /** Until everything has issued and, as LLVM counts, every result is at most one cycle from ready. */
  readonly cycles: number;
}

const OPTIONS = ['liveOut', 'classes', 'direction', 'seed', 'settings'];

/** Each region follows the boundary before it, and a boundary waits for what its region leaves. */
function issueCycles(run: Run, instrs: readonly Instr[]): { cycles: number[]; end: number } {
  const cycles: number[] = [];
  let end = 0;
  while (cycles.length < instrs.length) {
    const region = run.regionOf(instrs[cycles.length]);
    const times = region && timeline(run.graph(region, { mutations: [] }));
    for (const cycle of times?.issueCycles.slice(0, -1) ?? [0]) cycles.push(end + cycle);
    end += times?.cycles ?? 1;
  }
  return { cycles, end };
}

/**
 * Schedules straight-line code that is given as data, with no MIR. It is meant for an invented processor. A value that is
 * read before it is defined comes from outside. Each order is checked against the dependences, as in {@link schedule}.
 * To a strategy, `instructions[n]` is the `instr` whose `id` is `n + 1`.
 */
export function scheduleBlock<Instruction extends BlockInstruction>(
  instructions: readonly Instruction[],
  target: Target,
  strategy: Strategy,
  options: BlockValues & Pick<ScheduleOptions, 'direction' | 'seed' | 'settings'> = {},
): ScheduledBlock<Instruction> {
  if (target.registers === undefined)
    throw new TypeError('scheduleBlock takes a target, as `await loadTarget(…)` gives it');
  if (typeof strategy === 'string')
    throw new StrategyError(`'${strategy}' is a name; builtinStrategy of @ms/strategies gives the strategy`);
  if (checkStrategy(strategy).phase === 'post-ra')
    throw new StrategyError(`strategy '${strategy.name}' is for allocated code, which a block is not`);
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown) throw new RangeError(`unknown option '${unknown}'; there are ${OPTIONS.join(', ')}`);
  const text = blockText(target, instructions, options);
  let result: ScheduledBlock<Instruction> = { order: [], cycles: 0 };
  const finish = (run: Run): void => {
    const { instrs } = run.code.blocks[1];
    const { cycles, end } = issueCycles(run, instrs);
    const order = instrs.flatMap(({ id }, at) => {
      const index = id - 1;
      return index < 0 ? [] : { instruction: instructions[index], index, cycle: cycles[at] };
    });
    if (order.length !== instructions.length)
      throw new RangeError(`strategy '${strategy.name}' moved an instruction out of the block, or copied one`);
    result = { order, cycles: end };
  };
  schedule(parseMir(text, { file: 'the block' }).functions[0], target, strategy, { ...options, observer: { finish } });
  return result;
}
