// Finds the waits and `s_nop`s that could be shorter. Each is tried in turn, with those before it already shortened, so
// that all can be shortened together. Assembly does not say why a wait is there, so whatever might order memory is kept.
import { ACCESS_COUNTERS, Counter, countersOf, printWait } from '../isa/counters.js';
import { type Instruction, isWait } from '../isa/decode.js';
import { CLOSED, type Cure, type Hazard, NONE, type Rule, TRACKING } from '../rules/rule.js';
import { WHOLE, waitRule } from '../rules/waits.js';
import { type Analysis, type Open, reversePostOrder } from './analysis.js';
import type { Subject } from './subject.js';

/** A wait or an `s_nop` that is longer than any rule asks for. */
export interface Excess {
  readonly function: string;
  readonly line: number;
  readonly text: string;
  /** What would do in its place; undefined if nothing is needed. */
  readonly enough: string | undefined;
  /** The issue slots that it would give back. What a looser wait gains depends on the accesses. */
  readonly waitStates: number;
}

/** A hazard that is followed further than this is taken to be met. */
const MOST_STEPS = 2000;
/** An `s_nop` beside one of these belongs to a sequence that is fixed. */
const PADDED = /^s_(trap|setprio|endpgm|sendmsg|waitcnt_expcnt)/;

function mayNeedEnded({ first }: Hazard, { opcode, queues }: Instruction): boolean {
  const { is, name } = opcode;
  if (is.barrier || is.call || is.jump || is.stores || /^s_(sendmsg|mem(real)?time|dcache|icache)/.test(name))
    return true;
  const controlsCache = (it: typeof opcode): boolean => it.is.vmem && !it.is.loads && it.results === 0;
  if (controlsCache(opcode) || (is.end && first.opcode.unit === 'smem' && first.opcode.results === 0)) return true;
  return queues !== undefined && (first.opcode.is.stores || first.opcode.results === 0 || first.opcode.is.entry);
}

/** The reasons for a wait that the check cannot judge. */
export function orderRules({ fn: { subtarget, mayReplay } }: Subject): Rule[] {
  const ends = Array.from({ length: ACCESS_COUNTERS }, (_, counter) =>
    waitRule({ ...TRACKING, counter, opens: () => WHOLE, meets: mayNeedEnded }, subtarget, false),
  );
  // A load that is issued again must not see a store that followed it.
  const replay: Rule = {
    ...TRACKING,
    opens: ({ opcode: { is } }) => (mayReplay && is.vmem && is.loads ? WHOLE : NONE),
    step: (_, { opcode }) => (opcode.is.vmem ? 0 : CLOSED),
    meets: (_, { opcode: { is } }) => (is.vmem && is.stores ? { waitStates: 1 } : undefined),
  };
  return [...ends, replay];
}

class Shortener {
  private readonly blocks: Instruction[][];

  constructor(
    private readonly subject: Subject,
    private readonly analysis: Analysis,
  ) {
    this.blocks = subject.flow.blocks.map((instructions) => [...instructions]);
  }

  run(): Excess[] {
    const { fn, flow } = this.subject;
    const found: Excess[] = [];
    for (const block of reversePostOrder(flow.successors)) {
      const open = this.analysis.openAt(block);
      flow.blocks[block].forEach((instruction, index) => {
        const shorter = this.shortened(instruction, block, index, open);
        this.blocks[block][index] = shorter;
        this.analysis.pass(open, shorter);
        if (shorter === instruction) return;
        const textOf = ({ statement }: Instruction): string => `${statement.mnemonic} ${statement.operands}`.trim();
        found.push({
          function: fn.name,
          line: instruction.statement.line,
          text: textOf(instruction),
          enough: shorter.waitStates > 0 ? textOf(shorter) : undefined,
          waitStates: instruction.waitStates - shorter.waitStates,
        });
      });
      for (const next of flow.successors[block]) this.analysis.join(block, next, open);
    }
    return found.sort((a, b) => a.line - b.line);
  }

  private shortened(instruction: Instruction, block: number, index: number, open: readonly Open[]): Instruction {
    const { name } = instruction.opcode;
    const counters = isWait(instruction) ? countersOf(name).filter((it) => it < ACCESS_COUNTERS) : [];
    if (name !== 's_nop' && counters.length === 0) return instruction;
    const { decoder } = this.subject;
    const nothing: Instruction = { ...instruction, limits: undefined, waitStates: 0 };
    const needs = (hazard: Hazard, standIn: Instruction): Cure[] => {
      const progress = hazard.rule.step(hazard, standIn);
      const isSame = progress === hazard.rule.step(hazard, instruction);
      return isSame ? [] : this.curesAfter({ ...hazard, progress }, block, index, open);
    };

    if (name === 's_nop') {
      const [before, after] = [-1, 1].map((step) => this.blocks[block][index + step]?.opcode.name ?? '');
      const cures = open.flatMap((hazard) => needs(hazard, nothing));
      const needed = Math.max(0, ...cures.map((cure) => ('waitStates' in cure ? cure.waitStates : Infinity)));
      if (needed >= instruction.waitStates || PADDED.test(after) || /^s_(trap|waitcnt_expcnt)/.test(before))
        return instruction;
      return needed === 0 ? nothing : decoder.written(`s_nop ${needed - 1}`, instruction);
    }

    const own = instruction.limits as readonly number[];
    // gfx12 takes the old `s_waitcnt` for a wait on everything, which has no looser form.
    if (own[Counter.va_vdst] < Infinity) return instruction;
    const limits = [...own];
    const youngestFirst = open.toSorted((a, b) => a.progress - b.progress);
    for (const counter of counters.filter((it) => own[it] < Infinity)) {
      const without = { ...instruction, limits: own.with(counter, Infinity) };
      const needed = youngestFirst.find((hazard) => needs(hazard, without).length > 0);
      limits[counter] = Math.max(own[counter], needed?.progress ?? Infinity);
    }
    if (limits.every((limit, counter) => limit === own[counter])) return instruction;
    const text = printWait(name, limits, decoder.subtarget);
    if (text !== undefined) return decoder.written(text, instruction);
    // It may be there as a wait state.
    return open.some((hazard) => needs(hazard, nothing).length > 0) ? instruction : nothing;
  }

  /** What a hazard that is open after an instruction would need, on each path until it is first met. */
  private curesAfter(start: Hazard, block: number, index: number, open: readonly Open[]): Cure[] {
    const { rule } = start;
    const cures: Cure[] = [];
    const least = new Map<number, number>();
    let steps = 0;
    for (const work = [[block, index + 1, start.progress]]; work.length > 0 && rule.meets; ) {
      const [at, from, progress] = work.pop() as number[];
      const hazard = { ...start, progress };
      for (let next = from; next < this.blocks[at].length && hazard.progress !== CLOSED; next++) {
        const instruction = this.blocks[at][next];
        if (steps++ > MOST_STEPS) return [{ instruction: '' }];
        const cure = instruction.waitStates > 0 ? rule.meets(hazard, instruction, open) : undefined;
        if (cure && cures.push(cure) && rule.kind === 'wait') return cures;
        hazard.progress = rule.step(hazard, instruction);
      }
      if (hazard.progress === CLOSED) continue;
      const { successors } = this.subject.flow;
      // What follows a snippet is not known.
      const isOpenEnded =
        successors[at].length === 0 && !this.blocks[at].some(({ opcode: { is } }) => is.end || is.jump);
      if (isOpenEnded) return [{ instruction: '' }];
      for (const next of successors[at]) {
        if ((least.get(next) ?? Infinity) <= hazard.progress) continue;
        least.set(next, hazard.progress);
        work.push([next, 0, hazard.progress]);
      }
    }
    return cures;
  }
}

/** `analysis` has been run with the {@link orderRules}, and has found nothing. */
export const findExcess = (subject: Subject, analysis: Analysis): Excess[] => new Shortener(subject, analysis).run();
