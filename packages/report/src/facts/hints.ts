import type { SUnit } from '@ms/dag';
import type { Code, Instr } from '@ms/targets';
import { letterOf, membersOf } from '../instructions.js';
import { isNotable } from '../kinds.js';
import { count } from '../text/words.js';
import type { RegionHistory } from '../trace/record.js';

/** The part of `IglpNotes` that is read here. `@ms/mutations`, which writes it, is on this package's own floor. */
interface Notes {
  readonly groups: readonly GroupNote[];
  readonly requests: readonly { readonly node: SUnit; readonly strategy: number; readonly ignored?: string }[];
}

interface GroupNote {
  readonly barrier: SUnit | undefined;
  readonly syncId: number;
  readonly kinds: readonly string[];
  readonly size: number;
  readonly members: readonly SUnit[];
  readonly candidates: number;
  readonly outOfOrder: readonly SUnit[];
}

/** What one `sched_group_barrier` asked for, and what it got. */
export interface HintGroup {
  readonly line: number;
  readonly syncId: number;
  /** The bits of its mask, such as `DS_READ`. */
  readonly kinds: readonly string[];
  readonly asked: number;
  /** The lines of the instructions that filled it. */
  readonly members: readonly number[];
}

/** What became of a region's scheduling hints. */
export interface HintFacts {
  readonly groups: readonly HintGroup[];
  /** The `iglp_opt` hints that took effect. */
  readonly iglpOpts: readonly { readonly line: number; readonly strategy: number }[];
  readonly warnings: readonly { readonly line: number; readonly message: string }[];
}

function shortfall({ kinds, size, members, candidates }: GroupNote): string {
  const asked = `asks for ${size} ${kinds.join(' or ') || 'of no kind'} and gets ${members.length}`;
  if (candidates === 0) return `${asked}: the region has none above the barrier`;
  if (candidates === members.length) return `${asked}: the region has only ${candidates} above the barrier`;
  return `${asked}: the rest of the ${candidates} above the barrier went to other groups, or could not be ordered here`;
}

export function hintFacts({ kept, latest }: RegionHistory): HintFacts | undefined {
  const decision = kept ?? latest;
  const notes = decision?.graph.notes.get('iglp') as Notes | undefined;
  if (decision === undefined || notes === undefined) return undefined;
  const lineOf = (node: SUnit): number => decision.graph.instrs[node].mir.line;
  const groups: HintGroup[] = [];
  const iglpOpts: { line: number; strategy: number }[] = [];
  const warnings: { line: number; message: string }[] = [];
  for (const group of notes.groups) {
    if (group.barrier === undefined) continue;
    const { syncId, kinds, size, members, outOfOrder } = group;
    const line = lineOf(group.barrier);
    groups.push({ line, syncId, kinds, asked: size, members: members.map(lineOf) });
    if (members.length < size) warnings.push({ line, message: shortfall(group) });
    if (outOfOrder.length > 0) {
      const which = `${count(outOfOrder.length, 'member')} (line ${outOfOrder.map(lineOf).join(', line ')})`;
      warnings.push({ line, message: `dependences hold ${which} ahead of an earlier group` });
    }
  }
  for (const { node, strategy, ignored } of notes.requests) {
    if (ignored === undefined) iglpOpts.push({ line: lineOf(node), strategy });
    else warnings.push({ line: lineOf(node), message: `iglp_opt(${strategy}) has no effect: ${ignored}` });
  }
  const first = groups[0] ?? iglpOpts[0];
  if (kept === undefined && first !== undefined) {
    warnings.push({
      line: first.line,
      message: `the order with these hints was reverted: ${decision.attempt.reverted}`,
    });
  }
  return { groups, iglpOpts, warnings };
}

const ARITHMETIC_LETTERS: Readonly<Record<string, string>> = { ALU: 'vts', VALU: 'v', SALU: 's', TRANS: 't' };

/** One letter per instruction. Arithmetic is left out unless a hint names it. */
export function interleaveOf(code: Code, instrs: readonly Instr[], hints: HintFacts | undefined): string {
  const named = hints?.groups.flatMap(({ kinds }) => kinds.map((kind) => ARITHMETIC_LETTERS[kind] ?? '')).join('');
  return instrs
    .flatMap(membersOf)
    .map((instr) => letterOf(code, instr))
    .filter((letter) => isNotable(letter) || named?.includes(letter))
    .join('');
}
