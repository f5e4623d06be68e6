// Puts cures into a function's instructions until the analysis finds nothing.
import { Analysis, type Finding, placed, textOf } from '../check/analysis.js';
import { instructionsOf } from '../check/problem.js';
import type { Subject } from '../check/subject.js';
import { countersOf, printWait } from '../isa/counters.js';
import { type Instruction, isWait, longestNop } from '../isa/decode.js';

/** A function with its cures. */
export interface Mended {
  readonly blocks: Instruction[][];
  /** Those that were not there. Any other that is not the original takes the place of the one on its line. */
  readonly added: Set<Instruction>;
  /** What was wrong at first. */
  readonly findings: readonly Finding[];
}

/** Only a rule that is reported once needs more than three. */
const MOST_ROUNDS = 1000;

const isPadding = (it: Instruction): boolean => isWait(it) || /^s_(nop|delay_alu|clause)$/.test(it.opcode.name);

/** An instruction just before this one made strong enough to be the cure too, with its place. */
function tightened(
  { cure, index }: Finding,
  block: readonly Instruction[],
  { decoder }: Subject,
): [number, string] | [] {
  for (let at = index - 1; at >= 0 && isPadding(block[at]); at--) {
    const { opcode, limits, waitStates, statement } = block[at];
    if (statement.isExpanded) break;
    if (
      'waitStates' in cure &&
      opcode.name === 's_nop' &&
      waitStates + cure.waitStates <= longestNop(decoder.subtarget)
    )
      return [at, textOf({ waitStates: waitStates + cure.waitStates }, decoder)];
    // A wait that names a field or a register of which nothing is known would lose that.
    const isKnown = !/depctr|_alu/.test(opcode.name) && !/^s\d/.test(statement.operands);
    if ('counter' in cure && limits && isKnown && countersOf(opcode.name).includes(cure.counter)) {
      const limit = Math.min(limits[cure.counter], cure.limit);
      return [at, printWait(opcode.name, limits.with(cure.counter, limit), decoder.subtarget) as string];
    }
  }
  return [];
}

function cure(findings: readonly Finding[], { blocks, added }: Omit<Mended, 'findings'>, subject: Subject): void {
  const { decoder } = subject;
  const chosen = findings
    .map((it) => placed(it, blocks))
    .sort((a, b) => a.block - b.block || a.index - b.index)
    .map((it) => [it, blocks[it.block][it.index]] as const);
  // From the last, so that an instruction is only ever moved by its own cures.
  for (const [finding, second] of chosen.reverse()) {
    const block = blocks[finding.block];
    const index = block.indexOf(second, finding.index);
    // A wait that was tightened for the next instruction is looked at again in the next round.
    if (index < 0) continue;
    const [at, text] = tightened({ ...finding, index }, block, subject);
    if (at !== undefined && text !== undefined) {
      const stronger = decoder.written(text, block[at]);
      if (added.delete(block[at])) added.add(stronger);
      block[at] = stronger;
      continue;
    }
    const cures = instructionsOf(finding.cure, subject).map((each) => decoder.written(each, second));
    for (const each of cures) added.add(each);
    block.splice(index, 0, ...cures);
  }
}

export function mend(subject: Subject): Mended {
  const { decoder, rules } = subject;
  const blocks = subject.flow.blocks.map((instructions) => [...instructions]);
  const added = new Set<Instruction>();
  const analyse = (): Finding[] => new Analysis({ ...subject.flow, blocks }, rules, decoder).run();
  const findings = analyse();
  let left = findings;
  for (let round = 0; left.length > 0; round++, left = analyse()) {
    if (round === MOST_ROUNDS) throw new Error(`the repair of ${subject.fn.name} does not end`);
    // Every other cure is a wait state too, so the `s_nop`s come last.
    const others = left.filter(({ cure }) => !('waitStates' in cure));
    cure(others.length > 0 ? others : left, { blocks, added }, subject);
  }
  return { blocks, added, findings };
}

/**
 * For a search, which needs speed and no certainty: gives about the cures that a block would get if it had other
 * instructions. It takes the block to start as it does now or, with `repeats`, also as those instructions leave it.
 */
export function roughMender(subject: Subject) {
  const analysis = new Analysis(subject.flow, subject.rules, subject.decoder);
  analysis.run();
  return (block: number, instructions: readonly Instruction[], repeats: boolean): Instruction[] => {
    const open = analysis.openAt(block);
    if (repeats) analysis.runBlock(block, open, instructions);
    const findings = analysis.runBlock(block, [...open, ...(repeats ? analysis.openAt(block) : [])], instructions);
    const blocks: Instruction[][] = [];
    blocks[block] = [...instructions];
    cure(findings, { blocks, added: new Set() }, subject);
    return blocks[block];
  };
}
