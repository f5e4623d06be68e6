import { type MachineFunction, MirError } from '@ms/mir';
import { bindFunction, type Code, type Target } from '@ms/targets';
import { type Direction, splitRegisters } from '@ms/targets/internal';
import type { TimingOptions } from '@ms/timing';
import type { Edit } from './edit.js';
import { FairCopy } from './gate/fair-copy.js';
import { guardSharedData } from './gate/shared-data.js';
import type { Observer } from './observer.js';
import { checkStrategy, DIRECTIONS, resolveSettings, StrategyError } from './plugin-check.js';
import type { Phase, Setting } from './region.js';
import { blame, failure } from './run/blame.js';
import { FunctionRun, type RunOptions, type StageOutcome } from './run/function-run.js';
import { withOverrides } from './run/rule-overrides.js';
import type { Stage, Strategy } from './strategy.js';

/** Options of {@link schedule}. */
export interface ScheduleOptions {
  /** By default the strategy's own, or else `pre-ra`. */
  readonly phase?: Phase;
  /** Overrides the direction of the strategy and of the target. */
  readonly direction?: Direction;
  /** For strategies that draw random numbers; 0 by default. */
  readonly seed?: number;
  /** False keeps the order of all accesses that only the IR could tell apart. */
  readonly aliasAnalysis?: boolean;
  /** Values for the options that the strategy declares. */
  readonly settings?: Readonly<Record<string, Setting>>;
  /** A GPU kernel's launch and what else its time depends on, for strategies that ask. LLVM's do not. */
  readonly timing?: TimingOptions;
  readonly observer?: Observer;
  /** Leaves the function as it is; the observer still sees everything. */
  readonly dryRun?: boolean;
  /**
   * A promise that the strategy and the observer change the function only through the methods of `Run`. Each edit is
   * checked all the same, but they are not made a second time on a binding that no plug-in has seen, which saves time.
   */
  readonly trusted?: boolean;
}

/** What {@link schedule} did. */
export interface ScheduleResult {
  readonly stages: readonly StageOutcome[];
  /** How many instructions moved to another region. */
  readonly rematerialized: number;
}

const SINGLE_PASS: readonly Stage[] = [{ name: 'schedule', start: () => ({}) }];

/**
 * Schedules a function in place, so that printing its module gives the new order. If it throws, the function is as it
 * was. As in LLVM, a function marked `optnone` is left alone.
 */
export function schedule(
  fn: MachineFunction,
  target: Target,
  strategy: Strategy,
  options: ScheduleOptions = {},
): ScheduleResult {
  checkStrategy(strategy);
  if (options.direction !== undefined && !DIRECTIONS.includes(options.direction)) {
    throw new StrategyError(`direction must be one of ${DIRECTIONS.join(', ')}, not '${options.direction}'`);
  }
  const phase = options.phase ?? strategy.phase ?? 'pre-ra';
  if (strategy.phase !== undefined && strategy.phase !== phase) {
    const when = strategy.phase === 'pre-ra' ? 'before' : 'after';
    throw new StrategyError(`strategy '${strategy.name}' works only ${when} register allocation`);
  }
  const settings = resolveSettings(strategy, options.settings);
  const bind = (): Code => bindFunction(fn, target, options);
  const code = bind();
  checkPhase(code, phase);
  if (fn.attributes.has('optnone')) return { stages: [], rematerialized: 0 };
  const splits = phase === 'pre-ra' ? splitRegisters(code) : [];
  let hasMoves = false;
  try {
    const result = scheduleCode(splits.length > 0 ? bind() : code, strategy, { ...options, phase, settings });
    hasMoves = result.rematerialized > 0 && !options.dryRun;
    return result;
  } finally {
    // A value that has moved must be the only one of its register.
    for (const split of hasMoves ? [] : splits) if (split.isNeedless()) split.undo();
  }
}

type SettledOptions = ScheduleOptions & Pick<RunOptions, 'phase' | 'settings'>;

/** `plain` is a binding that no plug-in has seen. */
function scheduleCode(plain: Code, strategy: Strategy, options: SettledOptions): ScheduleResult {
  const { fn, target } = plain;
  const { phase, seed = 0, dryRun, trusted } = options;
  const culprit = `strategy '${strategy.name}'`;
  const restore = trusted ? undefined : guardSharedData(plain);
  let draft: Draft;
  try {
    const ruled = withOverrides(target, strategy);
    const code = trusted && ruled === target ? plain : bindFunction(fn, ruled, options);
    draft = runStages(code, strategy, { ...options, seed });
  } catch (thrown) {
    restore?.();
    throw blame(fn, thrown, culprit);
  }
  restore?.();
  const { code, edits, boundaries, occupancy, result } = draft;
  if (dryRun) return result;
  try {
    if (!trusted) new FairCopy(plain).repeat(edits, code, phase, boundaries);
  } catch (thrown) {
    throw failure(fn, culprit, undefined, `wrote to what it may only read, and so ${(thrown as Error).message}`);
  }
  (trusted ? code : plain).commit();
  if (occupancy !== undefined && plain.occupancy !== undefined) fn.occupancy = occupancy;
  return result;
}

/** What the stages made of their binding of a function. */
interface Draft {
  readonly code: Code;
  readonly edits: readonly Edit[];
  readonly boundaries: Uint8Array;
  /** Undefined where none is written. */
  readonly occupancy: number | undefined;
  readonly result: ScheduleResult;
}

function runStages(code: Code, strategy: Strategy, options: RunOptions): Draft {
  const run = new FunctionRun(code, strategy, options);
  const { gate, edits, phase } = run;
  const { fn } = code;
  const culprit = `strategy '${strategy.name}'`;
  const boundaries = gate.layout.boundaries.slice();
  const hasWaves = code.occupancy !== undefined;
  const stages = (strategy.stages ?? SINGLE_PASS).map((stage) => run.runStage(stage));
  const { occupancy } = run;
  if (hasWaves && !(Number.isInteger(occupancy) && occupancy > 0)) {
    throw failure(fn, culprit, undefined, `set the occupancy to ${String(occupancy)}`);
  }
  gate.settleKillFlags();
  options.observer?.finish?.(run);
  const result = { stages, rematerialized: gate.relocations.homes.size };
  return { code, edits, boundaries, occupancy: hasWaves && phase === 'pre-ra' ? occupancy : undefined, result };
}

/** Refuses MIR from a point in the pipeline at which this phase would schedule it wrongly. */
export function checkPhase({ fn, instrs, mentions }: Code, phase: Phase): void {
  if (phase !== 'pre-ra' && phase !== 'post-ra') {
    throw new RangeError(`unknown phase '${phase}'; use 'pre-ra' or 'post-ra'`);
  }
  const fail = (cause: string, line: number): never => {
    throw new MirError(cause, { file: fn.file, line });
  };
  for (let id = 0; id < instrs.length; id++) {
    const { opcode, mir, isDebug } = instrs[id];
    if (opcode === 'PHI' || opcode === 'G_PHI') {
      fail('this function is still in SSA form; make the MIR with llc -stop-before=machine-scheduler', mir.line);
    }
    if (phase === 'pre-ra' || isDebug) continue;
    for (let at = mentions.start[id]; at < mentions.start[id + 1]; at++) {
      if (mentions.reg[at] < 0) continue;
      fail('post-RA scheduling met a virtual register; make the MIR with llc -stop-before=postmisched', mir.line);
    }
  }
}
