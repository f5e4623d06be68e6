import type { Instr } from '@ms/targets';
import { type InstrRef, letterOf, membersOf, refOf } from '../instructions.js';
import { isNotable } from '../kinds.js';
import type { Pick } from '../trace/picks.js';
import type { Trace } from '../trace/record.js';

/** The instruction of one kind that moved furthest. */
export interface Move extends InstrRef {
  /** Its letter in the interleave. */
  readonly kind: string;
  /** In places; negative is up. */
  readonly distance: number;
  /** How many of each kind, by letter, it passed on the way. */
  readonly passed: Readonly<Record<string, number>>;
  readonly pick?: Pick;
}

/** One move for each kind of memory access or matrix operation, the longest first. */
export function notableMoves(trace: Trace, region: number): Move[] {
  const { code } = trace;
  const input = trace.input.regions[region].graph;
  const result = trace.result.regions[region].graph;
  // Instructions that came or went would make all the others seem to move.
  const before = input.instrs.filter((instr) => result.nodeOf(instr) >= 0);
  const after = result.instrs.filter((instr) => input.nodeOf(instr) >= 0);
  const places = new Map(before.map((instr, place) => [instr, place]));
  const furthest = new Map<string, { instr: Instr; distance: number }>();
  for (const [place, instr] of after.entries()) {
    const kind = letterOf(code, instr);
    const distance = place - (places.get(instr) ?? place);
    if (isNotable(kind) && Math.abs(distance) > Math.abs(furthest.get(kind)?.distance ?? 0)) {
      furthest.set(kind, { instr, distance });
    }
  }
  const moves = [...furthest].map(([kind, { instr, distance }]): Move => {
    const passed: Record<string, number> = {};
    for (const other of after) {
      const wasAbove = input.nodeOf(other) < input.nodeOf(instr);
      const isAbove = result.nodeOf(other) < result.nodeOf(instr);
      if (wasAbove === isAbove || wasAbove !== distance < 0) continue;
      for (const letter of membersOf(other).map((member) => letterOf(code, member))) {
        passed[letter] = (passed[letter] ?? 0) + 1;
      }
    }
    const pick = trace.histories[region].kept?.picks.find(({ line }) => line === instr.mir.line);
    return { ...refOf(instr), kind, distance, passed, pick };
  });
  return moves.sort((a, b) => Math.abs(b.distance) - Math.abs(a.distance));
}
