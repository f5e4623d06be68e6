// With XNACK on, a page fault makes the wave issue a whole run of neighbouring accesses again. Any other instruction
// ends such a run, which LLVM calls a soft clause.
import type { GcnSubtarget } from '@ms/machine-model';
import { type Instruction, reads, writes } from '../isa/decode.js';
import { NO_REGISTERS } from '../isa/registers.js';
import { CLOSED, NONE, type Rule, Source } from './rule.js';

const overwritesOwn = (access: Instruction): boolean => access.results.some((result) => reads(access, result));

export function replayRule({ generation }: GcnSubtarget): Rule {
  const runOf = ({ opcode: { unit, is } }: Instruction): number =>
    unit === 'smem' ? 1 : is.vmem && generation < 10 ? 2 : 0;
  return {
    name: 'replay',
    kind: 'wait-states',
    reason: 'with XNACK on, neighbouring accesses may be issued again, with sources that one of them has overwritten',
    source: Source.hazards,
    opens: (access) => (runOf(access) !== 0 && access.results.length > 0 ? [...access.sources, NO_REGISTERS] : NONE),
    step: ({ first }, instruction) => (runOf(instruction) === runOf(first) ? 0 : CLOSED),
    meets({ first, span }, second) {
      if (runOf(second) !== runOf(first)) return undefined;
      const isLost = span.count > 0 ? writes(second, span) || writes(first, span) : overwritesOwn(second);
      return isLost ? { waitStates: 1 } : undefined;
    },
  };
}
