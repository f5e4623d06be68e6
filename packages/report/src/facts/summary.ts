import type { Phase } from '@ms/scheduler';
import { type CodeTiming, loopDepths, loopWeight } from '@ms/timing';
import type { Cause, RefusedMove, Rematerialization, StageAttempt, Trace } from '../trace/record.js';
import { causesOf } from './causes.js';
import { type CycleFacts, cycleFacts } from './cycles.js';
import { type HintFacts, hintFacts, hintOutcomes, interleaveOf } from './hints/index.js';
import type { HintOutcome } from './hints/outcome.js';
import { type Move, notableMoves } from './moves.js';
import { gcnFacts, type OccupancyFacts } from './occupancy.js';
import { type SetPressure, setPressures } from './pressure.js';

/** What scheduling made of one region. */
export interface RegionSummary extends CycleFacts {
  readonly index: number;
  /** The `N` of `bb.N`. */
  readonly block: number;
  /** The first of its lines in the input. */
  readonly line: number;
  readonly instructions: number;
  readonly loopDepth: number;
  readonly inputCycles: number;
  /** Its cycles, counted ten times for each loop around it. */
  readonly weightedCycles: number;
  readonly attempts: readonly StageAttempt[];
  /** One letter for each memory access and matrix operation. */
  readonly interleave: string;
  readonly inputInterleave: string;
  readonly moves: readonly Move[];
  readonly hints?: HintFacts;
}

/** What scheduling made of one function, as plain data. */
export interface Summary {
  readonly name: string;
  readonly cpu: string;
  readonly strategy: string;
  /** The release of LLVM whose rules were followed. */
  readonly llvm: number;
  readonly phase: Phase;
  /** These three are absent on a CPU. */
  readonly occupancy?: OccupancyFacts;
  /** The estimated clocks of the result, and of the order in the input. */
  readonly timing?: CodeTiming;
  readonly inputTiming?: CodeTiming;
  /** On a CPU before allocation: each pressure set that has a value, the fullest first. */
  readonly pressure?: readonly SetPressure[];
  /** The attributes, budgets and caps that bore on the order. */
  readonly causes: readonly Cause[];
  /** Every scheduling hint, in the order of the input. */
  readonly hints: readonly HintOutcome[];
  readonly stages: readonly string[];
  /** By heuristic: the picks, of all stages, in which it put a rival of the winner out. */
  readonly picks: Readonly<Record<string, number>>;
  readonly rematerialized: readonly Rematerialization[];
  readonly refusedMoves: readonly RefusedMove[];
  /** The costliest first. */
  readonly regions: readonly RegionSummary[];
}

/** Answers the questions that concern a whole function or region. */
export function summarize(trace: Trace): Summary {
  const { code, strategy, phase, stages } = trace;
  const depths = loopDepths(code);
  const outcomes = hintOutcomes(trace);
  const regions = trace.result.regions.map((result, index): RegionSummary => {
    const input = trace.input.regions[index];
    const { block } = result.graph.region;
    const hints = hintFacts(
      trace.histories[index],
      outcomes.filter(({ region }) => region === index),
    );
    return {
      index,
      block: block.mir.number,
      line: input.graph.instrs[0].mir.line,
      instructions: result.graph.instrs.length,
      loopDepth: depths[block.index],
      inputCycles: input.timeline.cycles,
      weightedCycles: result.timeline.cycles * loopWeight(depths[block.index]),
      ...cycleFacts(result),
      attempts: trace.histories[index].attempts,
      interleave: interleaveOf(code, result.graph.instrs, hints),
      inputInterleave: interleaveOf(code, input.graph.instrs, hints),
      moves: notableMoves(trace, index),
      hints,
    };
  });
  return {
    name: code.fn.name,
    cpu: code.target.cpu,
    strategy,
    llvm: code.target.llvm,
    phase,
    ...gcnFacts(trace),
    ...(!code.gcn && phase === 'pre-ra' && { pressure: setPressures(code, trace.input, trace.result) }),
    causes: causesOf(trace),
    hints: outcomes,
    stages,
    picks: Object.fromEntries(trace.picks),
    rematerialized: [...trace.rematerialized.values()],
    refusedMoves: trace.refusedMoves,
    regions: regions.sort((a, b) => b.weightedCycles - a.weightedCycles),
  };
}
