import { type Instruction, longestNop } from '../isa/decode.js';
import { among, common, nameOf } from '../isa/registers.js';
import type { Cure } from '../rules/rule.js';
import { type Finding, placed, textOf } from './analysis.js';
import type { Subject } from './subject.js';

/** An instruction that may run too soon after another. */
export interface Problem {
  readonly line: number;
  /** `wait`: an access may not have ended. `wait-states`: any other hazard that software must cover. */
  readonly kind: 'wait' | 'wait-states';
  /** The line of the earlier instruction. */
  readonly since: number;
  /** What is wrong and what cures it, without the file and the line. */
  readonly message: string;
  readonly function: string;
  /** The name of the rule, as docs/checking.md lists it. */
  readonly rule: string;
  /** Undefined if the rule is not about a register. */
  readonly register: string | undefined;
  /** The first and last line of each stretch of code on the way from `since` to `line`. */
  readonly path: readonly (readonly [number, number])[];
  /** The instructions to put before `cureLine`, which is `line` or else a barrier's. */
  readonly cure: readonly string[];
  readonly cureLine: number;
  /** Where the instruction came from in the user's program, as `file:line`. */
  readonly source: string | undefined;
}

const lineOf = ({ statement }: Instruction): number => statement.line;

export function instructionsOf(cure: Cure, { decoder }: Subject): string[] {
  const most = longestNop(decoder.subtarget);
  if (!('waitStates' in cure) || cure.waitStates <= most) return [textOf(cure, decoder)];
  return [`s_nop ${most - 1}`, textOf({ waitStates: cure.waitStates - most }, decoder)];
}

function pathOf({ block, index, hazard }: Finding, { flow: { blocks } }: Subject): [number, number][] {
  const passed = [block];
  for (let trail = hazard.trail; trail; trail = trail.before) passed.push(trail.block);
  const path: [number, number][] = [];
  passed.reverse().forEach((each, at) => {
    const from = lineOf(at === 0 ? hazard.first : blocks[each][0]);
    const to = lineOf(at === passed.length - 1 ? blocks[block][index] : (blocks[each].at(-1) as Instruction));
    const isStraightOn = at > 0 && each === passed[at - 1] + 1;
    if (isStraightOn) path[path.length - 1][1] = to;
    else path.push([from, to]);
  });
  return path;
}

export function problemOf(finding: Finding, subject: Subject): Problem {
  const { rule, first, span, progress } = finding.hazard;
  const second = subject.flow.blocks[finding.block][finding.index];
  const read = among(second.sources, span);
  const touched = read ?? among(second.results, span);
  const register = touched ? nameOf(common(touched, span)) : undefined;
  const mending = placed(finding, subject.flow.blocks);
  const cure = instructionsOf(mending.cure, subject);
  const cureLine = lineOf(subject.flow.blocks[finding.block][mending.index]);
  const does = `${second.statement.mnemonic} ${touched ? `${read ? 'reads' : 'overwrites'} ${register}` : 'runs'}`;
  const earlier = first.opcode.is.entry
    ? 'an access of the caller'
    : `the ${first.statement.mnemonic} on line ${lineOf(first)}`;
  const needed = 'waitStates' in finding.cure && rule.isBrief ? progress + finding.cure.waitStates : undefined;
  const distance = needed === undefined ? 'too soon' : `${progress} of the ${needed} wait states needed`;
  const fault =
    rule.kind === 'wait'
      ? `${does} while ${earlier} ${rule.reason}`
      : `${does}${needed === undefined ? '' : ' with'} ${distance} after ${earlier}: ${rule.reason}`;
  return {
    line: lineOf(second),
    kind: rule.kind,
    since: lineOf(first),
    message: `${fault}; it needs ${cure.join(' and ')} before ${mending === finding ? 'it' : `the barrier on line ${cureLine}`}`,
    function: subject.fn.name,
    rule: rule.name,
    register,
    path: pathOf(finding, subject),
    cure,
    cureLine,
    source: second.statement.source,
  };
}
