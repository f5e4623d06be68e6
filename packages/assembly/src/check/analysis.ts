// Follows every path through a function with the hazards that are open on it.
//
// What is open at the start of a block is the union of what its predecessors leave, each hazard at its least progress.
// Blocks are run again until that no longer grows, which it can do only so often: a rule has finitely many hazards, and
// progress is bounded below. Where an instruction meets a hazard, the run goes on as if the cure stood before it. So
// one missing wait is one finding, and code with all the cures has none.

import { Counter, noLimits, printWait, waitFor } from '../isa/counters.js';
import type { Decoder, Instruction } from '../isa/decode.js';
import { NO_REGISTERS } from '../isa/registers.js';
import { CLOSED, type Cure, type Hazard, type Opening, type Rule } from '../rules/rule.js';

/** A function's blocks, the entry first. */
export interface Flow {
  readonly blocks: readonly (readonly Instruction[])[];
  readonly successors: readonly (readonly number[])[];
  /** Runs before the first block. */
  readonly entry: Instruction | undefined;
}

/** The blocks that a hazard has passed the end of, the latest first. */
export interface Trail {
  readonly block: number;
  readonly before: Trail | undefined;
}

export interface Open extends Hazard {
  progress: number;
  /** Equal for hazards that differ only in their progress and in where they came from. */
  readonly key: number;
  readonly trail: Trail | undefined;
}

/** An instruction that meets a hazard. */
export interface Finding {
  readonly block: number;
  readonly index: number;
  readonly hazard: Open;
  readonly cure: Cure;
}

const copyOf = ({ rule, first, span, progress, key }: Open, trail: Trail | undefined): Open => ({
  rule,
  first,
  span,
  progress,
  key,
  trail,
});

/** Cures of one kind can stand for each other; the one of greatest strength does for all. */
const kindOf = (cure: Cure): unknown => ('counter' in cure ? cure.counter : 'instruction' in cure && cure.instruction);
const strengthOf = (cure: Cure): number =>
  'counter' in cure ? -cure.limit : 'waitStates' in cure ? cure.waitStates : 0;

/** The finding with the place and the strength of its cure. */
export function placed(finding: Finding, blocks: Flow['blocks']): Finding {
  const { hazard, cure } = finding;
  if (!hazard.rule.isCuredAtBarrier || !('counter' in cure)) return finding;
  const before = blocks[finding.block].slice(0, finding.index);
  const index = before.findLastIndex(({ opcode }) => opcode.is.barrier);
  if (index <= before.indexOf(hazard.first)) return finding;
  const since = before.slice(index).filter(({ queues }) => queues?.[cure.counter]).length;
  return { ...finding, index, cure: { ...cure, limit: Math.max(0, cure.limit - since) } };
}

/** The instruction of a cure. More wait states than one `s_nop` holds are for the repair to split. */
export function textOf(cure: Cure, { subtarget }: Decoder): string {
  if ('instruction' in cure) return cure.instruction;
  if ('waitStates' in cure) return `s_nop ${cure.waitStates - 1}`;
  const limits = noLimits();
  limits[cure.counter] = cure.limit;
  return printWait(waitFor(cure.counter, subtarget), limits, subtarget) as string;
}

export class Analysis {
  /** By block. Undefined where no path has come yet. */
  private readonly entries: (Map<number, Open> | undefined)[];

  /** The hazards of `unreported` are followed like the others, and give no finding. */
  constructor(
    private readonly flow: Flow,
    private readonly rules: readonly Rule[],
    private readonly decoder: Decoder,
    private readonly unreported: ReadonlySet<Rule> = new Set(),
  ) {
    this.entries = flow.blocks.map(() => undefined);
  }

  /** In the order of the blocks. */
  run(): Finding[] {
    const { blocks, successors, entry } = this.flow;
    const [first] = blocks[0];
    const atEntry = this.rules.flatMap((rule, at) =>
      rule.isOpenAtStart && first ? this.opening(at, first, NO_REGISTERS) : [],
    );
    if (entry) this.pass(atEntry, entry);
    this.entries[0] = new Map(atEntry.map((hazard) => [hazard.key, hazard]));
    const findings = blocks.map((): Finding[] => []);
    const order = reversePostOrder(successors);
    const isStale = new Uint8Array(blocks.length).fill(1, 0, 1);
    while (isStale.includes(1)) {
      for (const block of order) {
        if (!isStale[block]) continue;
        isStale[block] = 0;
        const open = this.openAt(block);
        findings[block] = this.runBlock(block, open);
        for (const next of successors[block]) if (this.join(block, next, open)) isStale[next] = 1;
      }
    }
    const once = new Set<Rule>();
    return findings.flat().filter(({ hazard: { rule } }) => !rule.isReportedOnce || once.size < once.add(rule).size);
  }

  /** What is open at the start of a block, to be changed at will. */
  openAt(block: number): Open[] {
    return Array.from(this.entries[block]?.values() ?? [], (hazard) => copyOf(hazard, hazard.trail));
  }

  /** Takes what one block leaves into the next. Says if that is news. */
  join(from: number, to: number, open: readonly Open[]): boolean {
    let isNews = this.entries[to] === undefined;
    this.entries[to] ??= new Map();
    const known = this.entries[to];
    for (const hazard of open) {
      if ((known.get(hazard.key)?.progress ?? Infinity) <= hazard.progress) continue;
      known.set(hazard.key, copyOf(hazard, { block: from, before: hazard.trail }));
      isNews = true;
    }
    return isNews;
  }

  /** Moves `open` past an instruction. */
  pass(open: Open[], instruction: Instruction): void {
    const { rules } = this;
    const opened: Open[] = [];
    for (let index = 0; index < rules.length; index++) {
      const spans = rules[index].opens(instruction, open);
      for (let at = 0; at < spans.length; at++) opened.push(this.opening(index, instruction, spans[at]));
    }
    let kept = 0;
    for (let index = 0; index < open.length; index++) {
      const hazard = open[index];
      hazard.progress = hazard.rule.step(hazard, instruction);
      if (hazard.progress !== CLOSED) open[kept++] = hazard;
    }
    open.length = kept;
    for (const hazard of opened) {
      let same = hazard.rule.isBrief ? open.length : 0;
      while (same < open.length && open[same].key !== hazard.key) same++;
      if (same === open.length || hazard.progress <= open[same].progress) open[same] = hazard;
    }
  }

  private opening(ruleIndex: number, first: Instruction, span: Opening): Open {
    const rule = this.rules[ruleIndex];
    const kind = rule.meets ? (first.opcode.id % 1024) * 8 + (first.queues?.[Counter.export] ?? 0) : 0;
    const registers =
      (span.first * 64 + (span.half ? 61 + span.half : span.count % 62)) * 1024 + ((span.partner?.first ?? 0) % 1024);
    const key = (registers * 8192 + kind) * 128 + ruleIndex;
    return { rule, first, span, progress: span.progress ?? 0, key, trail: undefined };
  }

  /** Moves `open` past a block, or past other instructions in its place. */
  runBlock(block: number, open: Open[], instructions = this.flow.blocks[block]): Finding[] {
    const findings: Finding[] = [];
    instructions.forEach((instruction, index) => {
      let strongest: Map<unknown, Finding> | undefined;
      for (let at = 0; at < open.length; at++) {
        const hazard = open[at];
        const cure = hazard.rule.meets?.(hazard, instruction, open);
        if (cure === undefined || this.unreported.has(hazard.rule)) continue;
        strongest ??= new Map();
        const kind = hazard.rule.isReportedOnce ? hazard.rule : kindOf(cure);
        const other = strongest.get(kind);
        if (other && strengthOf(other.cure) >= strengthOf(cure)) continue;
        strongest.set(kind, { block, index, hazard: copyOf(hazard, hazard.trail), cure });
      }
      for (const finding of strongest?.values() ?? []) {
        findings.push(finding);
        if (!finding.hazard.rule.isReportedOnce) this.pass(open, this.standIn(finding.cure, instruction));
      }
      this.pass(open, instruction);
    });
    return findings;
  }

  /** A wait may end up merged with another, so it must not count as a wait state. */
  private standIn(cure: Cure, before: Instruction): Instruction {
    const instruction = this.decoder.written(textOf(cure, this.decoder), before);
    return { ...instruction, waitStates: 'waitStates' in cure ? cure.waitStates : Number('instruction' in cure) };
  }
}

/** The blocks that the entry reaches, each before those that it leads to but for loops. */
export function reversePostOrder(successors: Flow['successors']): number[] {
  const order: number[] = [];
  const visited = new Uint32Array(successors.length).fill(1, 0, 1);
  for (const stack = [0]; stack.length > 0; ) {
    const block = stack[stack.length - 1];
    const next = successors[block].at(-visited[block]++);
    if (next === undefined) order.push(stack.pop() as number);
    else if (visited[next] === 0) {
      visited[next] = 1;
      stack.push(next);
    }
  }
  return order.reverse();
}
