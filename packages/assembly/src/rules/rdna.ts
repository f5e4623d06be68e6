// From gfx10 on the hardware waits for results itself. What is left to software are cases that it misses, each ended by
// certain instructions and not by a number of them.
import type { GcnSubtarget } from '@ms/machine-model';
import { Counter } from '../isa/counters.js';
import { type Instruction, isWait, reads, writes } from '../isa/decode.js';
import { ADDEND, EXEC, isScalar, isVgpr, nameOf, one, overlap, type Span, shareBits } from '../isa/registers.js';
import { CLOSED, type Cure, type Hazard, limitOn, NONE, type Opening, type Rule, Source, TRACKING } from './rule.js';
import { isExec, isPermlane } from './wait-states.js';
import { WHOLE } from './waits.js';

/** A hazard that stays as it is until some instruction ends it. */
interface Row extends Pick<Rule, 'name' | 'reason' | 'opens' | 'meets'> {
  readonly endsAt: (instruction: Instruction, hazard: Hazard) => boolean;
  readonly source?: string;
}

export const lasting = ({ endsAt, source = Source.hazards, ...row }: Row): Rule => ({
  ...row,
  kind: 'wait-states',
  source,
  step: (hazard, instruction) => (endsAt(instruction, hazard) ? CLOSED : 0),
});

export const drain = (counter: Counter): Cure => ({ counter, limit: 0 });
export const drains = (instruction: Instruction, counter: Counter): boolean => limitOn(instruction, counter) === 0;
const isAccess = ({ opcode: { is, unit } }: Instruction): boolean => is.vmem || unit === 'lds';
const waitsForAll = (instruction: Instruction): boolean =>
  [Counter.load, Counter.lds, Counter.export].every((counter) => drains(instruction, counter));
/** An instruction that takes vector registers out of the vector ALU first waits for all of its results. */
const drainsValu = (it: Instruction): boolean =>
  isAccess(it) || it.opcode.unit === 'export' || drains(it, Counter.va_vdst);
const valuVgprs = ({ opcode, results }: Instruction): readonly Span[] =>
  opcode.is.valu ? results.filter(isVgpr) : NONE;

const MEMORY_SOURCE = lasting({
  name: 'memory-sgpr',
  reason: 'a memory instruction reads its SGPRs late',
  opens: (first) => (isAccess(first) ? [...first.sources.filter(isScalar), EXEC] : NONE),
  endsAt: (it) => it.opcode.is.valu || waitsForAll(it) || drains(it, Counter.vm_vsrc),
  meets: ({ span }, { opcode, results }) =>
    (opcode.is.salu || opcode.unit === 'smem') && results.some((it) => it.at >= 0 && overlap(it, span))
      ? drain(Counter.vm_vsrc)
      : undefined,
});

const SCALAR_LOAD_SOURCE = lasting({
  name: 'scalar-load-sgpr',
  reason: 'a scalar load reads its SGPRs late',
  opens: ({ opcode, sources }) => (opcode.unit === 'smem' ? sources : NONE),
  endsAt: (it) =>
    isWait(it)
      ? drains(it, Counter.lds)
      : it.opcode.is.salu && !it.opcode.is.sopp && !/^s_(setvskip|version)/.test(it.opcode.name),
  meets: ({ span }, second) =>
    second.opcode.is.valu && writes(second, span) ? { instruction: 's_mov_b32 null, 0' } : undefined,
});

const EXEC_SOURCE = lasting({
  name: 'exec-source',
  reason: 'EXEC is read late outside the vector ALU',
  opens: (first) =>
    !first.opcode.is.valu && (reads(first, EXEC) || isAccess(first) || first.opcode.unit === 'export') ? [EXEC] : NONE,
  endsAt: (it) => (it.opcode.is.valu && it.results.some(isScalar)) || drains(it, Counter.sa_sdst),
  meets: (_, second) => (second.opcode.is.valu && writes(second, EXEC) ? drain(Counter.sa_sdst) : undefined),
});

const sideOf = ({ opcode: { unit, is } }: Instruction): number =>
  unit === 'lds' ? 1 : is.vmem && unit !== 'flat' ? 2 : 0;

/** Its progress is 1 until a branch has been passed. */
const ACROSS_BRANCH: Rule = {
  name: 'lds-branch-memory',
  kind: 'wait-states',
  reason: 'across a branch, LDS and memory instructions can pass each other',
  source: Source.hazards,
  opens: (first) => (sideOf(first) === 0 ? NONE : [{ ...WHOLE[0], progress: 1 }]),
  step: ({ progress }, it) =>
    sideOf(it) !== 0 || drains(it, Counter.store) ? CLOSED : it.opcode.is.branch ? 0 : progress,
  meets: ({ first, progress }, second) =>
    progress === 0 && sideOf(second) === 3 - sideOf(first) ? drain(Counter.store) : undefined,
};

const LONG_IMAGE: Rule = lasting({
  name: 'image-buffer',
  reason: 'a buffer instruction is decoded wrongly just after an image instruction with a long list of addresses',
  // Six addresses and more take four words.
  opens: ({ opcode, sources }) =>
    opcode.unit === 'image' && sources.filter((it) => it.at === 1 - opcode.results).length > 5 ? WHOLE : NONE,
  endsAt: ({ waitStates }) => waitStates > 0,
  meets: (_, { opcode, operands }) =>
    opcode.unit === 'buffer' && Number(/\boffset\s*:\s*(\w+)/.exec(operands)?.[1]) & 6 ? { waitStates: 1 } : undefined,
});

const DENORMAL_MODE: Rule = {
  name: 'atomic-mode',
  kind: 'wait-states',
  reason: 'an atomic on floats reads the mode late',
  source: Source.hazards,
  isBrief: true,
  opens: ({ opcode: { is } }) => (is.vmem && is.fpAtomic ? WHOLE : NONE),
  step: ({ progress }, it) =>
    it.opcode.is.valu || (isWait(it) && !it.opcode.name.includes('depctr')) || progress + it.waitStates >= 3
      ? CLOSED
      : progress + it.waitStates,
  meets: ({ progress }, { opcode }) => (opcode.name === 's_denorm_mode' ? { waitStates: 3 - progress } : undefined),
};

const PERMLANE_EXEC = lasting({
  name: 'permlane-exec',
  reason: 'a permutation of lanes does not wait for EXEC from a comparison',
  opens: ({ opcode: { is }, results }) => (is.valu && is.writesExec ? results.filter(isExec) : NONE),
  // A v_nop never reaches the vector ALU.
  endsAt: ({ opcode }) => opcode.is.valu && opcode.name !== 'v_nop',
  meets(_, second) {
    if (!isPermlane(second)) return undefined;
    const register = nameOf(one(second.sources.find((it) => it.at === 0 && isVgpr(it))?.first ?? 0));
    return { instruction: `v_mov_b32 ${register}, ${register}` };
  },
});

/** Open until two more transcendentals have issued. */
const TWO_TRANSCENDENTALS: Rule = {
  ...TRACKING,
  opens: (first) => (first.opcode.is.transcendental ? valuVgprs(first) : NONE),
  step: ({ progress }, it) => (!it.opcode.is.transcendental ? progress : progress === 0 ? 1 : CLOSED),
};

/** Its progress counts vector instructions. */
const TRANSCENDENTAL_RESULT: Rule = {
  name: 'transcendental',
  kind: 'wait-states',
  reason: "the vector ALU does not wait for a transcendental's result",
  source: Source.hazards,
  opens: (first) => (first.opcode.is.transcendental ? valuVgprs(first) : NONE),
  step({ progress }, it) {
    const next = progress + Number(it.opcode.is.valu);
    return drainsValu(it) || next > 5 ? CLOSED : next;
  },
  meets({ span }, second, open) {
    if (!second.opcode.is.valu || !second.sources.some((it) => shareBits(it, span))) return undefined;
    return open.some((it) => it.rule === TWO_TRANSCENDENTALS && it.span.first === span.first)
      ? drain(Counter.va_vdst)
      : undefined;
  },
};

const WMMA_RESULT = lasting({
  name: 'wmma-result',
  reason: "a WMMA does not wait for another's result as a factor",
  opens: ({ opcode, results }) => (opcode.is.wmma ? results : NONE),
  endsAt: ({ opcode }) => opcode.is.valu,
  meets: ({ span }, { opcode, sources }) =>
    opcode.is.wmma && sources.some((it) => it.at !== ADDEND && overlap(it, span))
      ? { instruction: 'v_nop' }
      : undefined,
});

/** Its progress counts vector instructions. Transcendentals end in any order, so after one of them nothing is sure. */
const PARAMETER_AFTER_VALU: Rule = {
  name: 'parameter-vector',
  kind: 'wait-states',
  reason: 'a load of parameters does not wait for the vector ALU',
  source: Source.hazards,
  opens: ({ opcode, sources, results }) => (opcode.is.valu ? [...sources, ...results].filter(isVgpr) : NONE),
  step({ progress }, it) {
    const next = progress + Number(it.opcode.is.valu);
    return drainsValu(it) || limitOn(it, Counter.va_vdst) <= progress || next >= 15 ? CLOSED : next;
  },
  meets({ span, progress }, second, open) {
    if (second.opcode.unit !== 'parameter' || !writes(second, span)) return undefined;
    const isMixed = open.some(
      (it) => it.rule === PARAMETER_AFTER_VALU && it.progress <= progress && it.first.opcode.is.transcendental,
    );
    const limit = isMixed ? 0 : progress;
    return limitOn(second, Counter.va_vdst) > limit ? { counter: Counter.va_vdst, limit } : undefined;
  },
};

const PARAMETER_AFTER_ACCESS = lasting({
  name: 'parameter-memory',
  reason: 'a memory instruction reads its VGPRs late',
  opens: (first) => (isAccess(first) ? [...first.sources, ...first.results].filter(isVgpr) : NONE),
  endsAt: (it) => it.opcode.is.valu || it.opcode.unit === 'export' || waitsForAll(it) || drains(it, Counter.vm_vsrc),
  meets: ({ span }, second) =>
    second.opcode.unit === 'parameter' && writes(second, span) && !drains(second, Counter.vm_vsrc)
      ? drain(Counter.vm_vsrc)
      : undefined,
});

const RELEASE = lasting({
  name: 'release-vgprs',
  reason: 'the message that frees VGPRs must follow an s_nop',
  source: Source.waits,
  opens: ({ opcode }) => (opcode.name === 's_nop' ? NONE : WHOLE),
  endsAt: ({ waitStates }) => waitStates > 0,
  meets: (_, { opcode, operands }) =>
    opcode.name === 's_sendmsg' && operands.includes('dealloc_vgprs') ? { waitStates: 1 } : undefined,
});

/**
 * In wave64, a source from before a change of EXEC and one from after it cannot both be forwarded. The three rules are
 * the stages of that: the first write, the change, and the second write. Progress counts vector instructions.
 */
function forwardingRules(): Rule[] {
  const stage = (most: number, opens: Rule['opens'], meets?: Rule['meets']): Rule => ({
    name: 'partial-forwarding',
    kind: 'wait-states',
    reason: 'results from before and after a change of EXEC are not forwarded together',
    source: Source.hazards,
    opens,
    meets,
    step({ span, progress }, it) {
      const next = progress + Number(it.opcode.is.valu);
      const isStale =
        it.opcode.is.valu && (writes(it, span) || (span.partner !== undefined && writes(it, span.partner)));
      return drainsValu(it) || isStale || next > most ? CLOSED : next;
    },
  });
  const written = stage(2, valuVgprs);
  const masked = stage(2, (it, open) =>
    it.opcode.is.salu && writes(it, EXEC)
      ? open.filter(({ rule }) => rule === written).map(({ span, progress }) => ({ ...span, progress }))
      : NONE,
  );
  const both = stage(
    4,
    (it, open) =>
      open.flatMap(({ rule, span: partner }): readonly Opening[] =>
        rule === masked && !writes(it, partner) ? valuVgprs(it).map((span) => ({ ...span, partner })) : NONE,
      ),
    ({ span }, second) => {
      const operand = (of: Span): Span | undefined => second.sources.find((it) => shareBits(it, of));
      const [early, late] = [operand(span.partner as Span), operand(span)];
      return second.opcode.is.valu && early && late && early.first !== late.first ? drain(Counter.va_vdst) : undefined;
    },
  );
  return [written, masked, both];
}

/** `hasParameters`: the function loads some, which is all that makes the costliest rules matter. */
export function rdnaRules({ generation, features, wavefrontSize }: GcnSubtarget, hasParameters: boolean): Rule[] {
  const rules = [
    features.has('vmem-to-scalar-write-hazard') && MEMORY_SOURCE,
    features.has('smem-to-vector-write-hazard') && SCALAR_LOAD_SOURCE,
    features.has('vcmpx-exec-war-hazard') && EXEC_SOURCE,
    features.has('lds-branch-vmem-war-hazard') && ACROSS_BRANCH,
    features.has('nsa-to-vmem-bug') && LONG_IMAGE,
    features.has('vcmpx-permlane-hazard') && PERMLANE_EXEC,
    features.has('valu-trans-use-hazard') && [TRANSCENDENTAL_RESULT, TWO_TRANSCENDENTALS],
    generation === 10 && DENORMAL_MODE,
    generation >= 11 && [WMMA_RESULT, RELEASE],
    generation >= 11 && hasParameters && [PARAMETER_AFTER_VALU, PARAMETER_AFTER_ACCESS],
    generation === 11 && wavefrontSize === 64 && forwardingRules(),
  ];
  return rules.flatMap((rule) => rule || []);
}
