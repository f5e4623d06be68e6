// On gfx11 and gfx12 the vector ALU keeps copies of SGPRs that it has read. After such a register is written, its next
// reader may get the old value unless it waits for the write.
import type { GcnSubtarget } from '@ms/machine-model';
import { Counter } from '../isa/counters.js';
import { type Instruction, reads, writes } from '../isa/decode.js';
import { ADDEND, File, IMPLICIT, isSgpr, overlap, type Span, Special, VCC } from '../isa/registers.js';
import { drain, drains, lasting } from './rdna.js';
import { CLOSED, type Hazard, NONE, type Rule, Source, TRACKING } from './rule.js';

const ALL: readonly Span[] = [{ first: File.s, count: Special.m0 - File.s }];

const counterOf = ({ first, span }: Hazard): Counter =>
  first.opcode.is.salu ? Counter.sa_sdst : overlap(span, VCC) ? Counter.va_vcc : Counter.va_sdst;

/** The scalar ALU waits for all SGPRs from the vector ALU when it reads one, and likewise for VCC. */
const isAwaited = (hazard: Hazard, { opcode, sources }: Instruction): boolean =>
  hazard.first.opcode.is.valu &&
  opcode.is.salu &&
  sources.some((it) => isSgpr(it) && overlap(it, VCC) === overlap(hazard.span, VCC));

function writeAfter(copied: Rule, source: string): Rule {
  return lasting({
    name: 'stale-sgpr',
    reason: 'the vector ALU has read that register before, and may have hidden the new value',
    source,
    opens({ opcode: { is }, results }, open) {
      if (!is.salu && !is.valu) return NONE;
      const isCopied = (it: Span): boolean => open.some(({ rule, span }) => rule === copied && overlap(span, it));
      return results.filter((it) => isSgpr(it) && isCopied(it));
    },
    endsAt: (it, hazard) =>
      drains(it, counterOf(hazard)) ||
      isAwaited(hazard, it) ||
      it.opcode.unit === 'smem' ||
      it.opcode.is.vmem ||
      it.opcode.is.call ||
      (overlap(hazard.span, VCC) && writes(it, hazard.span)),
    meets(hazard, second) {
      const { is } = second.opcode;
      // What is called or returned to does not know of the write.
      const isMet = is.call || is.jump || ((is.salu || is.valu) && reads(second, hazard.span));
      return isMet && !isAwaited(hazard, second) ? drain(counterOf(hazard)) : undefined;
    },
  });
}

/** On gfx11, in wave64, a copy is made of a mask of lanes. It lasts until the register is written. */
const MASK_COPY = lasting({
  ...TRACKING,
  opens: ({ opcode: { is }, sources }) =>
    is.valu && (is.mask || is.readsVcc)
      ? sources.filter((it) => isSgpr(it) && (it.at === IMPLICIT || (is.mask && it.at === ADDEND)))
      : NONE,
  endsAt: (it, { span }) => writes(it, span),
});

/** On gfx12 it is of any pair of SGPRs, and lasts until a run of `ds_nop`s, which progress counts. */
const pairCopy = ({ wavefrontSize }: GcnSubtarget): Rule => ({
  ...TRACKING,
  opens({ opcode: { is }, sources }) {
    if (is.entry || is.call) return ALL;
    return is.valu ? sources.filter(isSgpr).map(({ first }) => ({ first: first & ~1, count: 2 })) : NONE;
  },
  step: ({ progress }, { opcode }) =>
    opcode.name !== 'ds_nop' ? 0 : progress + 1 < wavefrontSize / 8 ? progress + 1 : CLOSED,
});

export function staleSgprRules(subtarget: GcnSubtarget): Rule[] {
  if (subtarget.generation === 12) {
    const copied = pairCopy(subtarget);
    return [copied, writeAfter(copied, Source.sgprs)];
  }
  const hasMasks = subtarget.generation === 11 && subtarget.wavefrontSize === 64;
  return hasMasks ? [MASK_COPY, writeAfter(MASK_COPY, `${Source.hazards}; ${Source.pull(138663)}`)] : [];
}
