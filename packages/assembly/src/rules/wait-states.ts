// The wait states of gfx9, but for those of matrix instructions. Each instruction between two others is one wait state.
import type { GcnSubtarget } from '@ms/machine-model';
import { type Operation, reads, touches, writes } from '../isa/decode.js';
import {
  ADDEND,
  EXEC,
  IMPLICIT,
  isScalar,
  isSgpr,
  isVector,
  isVgpr,
  M0,
  NO_REGISTERS,
  one,
  overlap,
  type Span,
  Special,
  VCC,
} from '../isa/registers.js';
import { CLOSED, NONE, type Rule, Source } from './rule.js';

/** So many wait states between two instructions. */
export interface WaitStateRow extends Pick<Rule, 'name' | 'reason' | 'source'> {
  /** The most that `needs` gives. */
  readonly most: number;
  /** The registers on which an instruction starts it. */
  readonly first: (first: Operation) => readonly Span[];
  /** `true` stands for `most`. */
  readonly needs: (second: Operation, span: Span, first: Operation) => number | boolean;
  /** It holds only if an instruction of this kind comes between the two. */
  readonly across?: (between: Operation) => boolean;
}

export function waitStatesOf(row: WaitStateRow, first: Operation, span: Span, second: Operation): number {
  const needed = row.needs(second, span, first);
  return typeof needed === 'number' ? needed : needed ? row.most : 0;
}

export function waitStateRule(row: WaitStateRow): Rule {
  const { name, reason, source, most, across } = row;
  return {
    name,
    kind: 'wait-states',
    reason,
    source,
    isBrief: true,
    opens: row.first,
    step({ progress }, instruction) {
      const next = progress + instruction.waitStates;
      return next < most && (across === undefined || next === 0 || across(instruction)) ? next : CLOSED;
    },
    meets({ first, span, progress }, second) {
      const waitStates = across && progress === 0 ? 0 : waitStatesOf(row, first, span, second) - progress;
      return waitStates > 0 ? { waitStates } : undefined;
    },
  };
}

/** The results of one kind that instructions of the vector ALU have. An MFMA's have rules of their own. */
export const valuResults =
  (isOfKind: (span: Span) => boolean) =>
  ({ opcode, results }: Operation): readonly Span[] =>
    !opcode.is.valu || opcode.is.mfma ? NONE : results.every(isOfKind) ? results : results.filter(isOfKind);

export const isExec = (span: Span): boolean => overlap(span, EXEC);
export const isPermlane = ({ opcode }: Operation): boolean => opcode.name.startsWith('v_permlane');
const isLaneRead = ({ opcode: { name } }: Operation): boolean => /^v_read(first)?lane/.test(name);
const hasLaneSelect = ({ opcode: { name } }: Operation): boolean => /^v_(read|write)lane/.test(name);
export const isCarryIn = ({ opcode }: Operation, at: number): boolean =>
  opcode.is.mask && opcode.is.carryOut && (at === ADDEND || at === IMPLICIT);

const HARDWARE_REGISTERS = ['', 'mode', 'status', 'trapsts', 'hw_id', 'gpr_alloc', 'lds_alloc', 'ib_sts'];

/** The register of an `s_setreg` or `s_getreg`, by its number if it has one of the usual ones. */
function hardwareRegister({ opcode, operands }: Operation): string {
  const plain = operands.split(',').at(opcode.name.startsWith('s_setreg') ? 0 : -1) as string;
  const name = /hwreg\s*\(\s*(?:hw_reg_)?(\w+)/.exec(operands)?.[1] ?? String(Number(plain) & 63);
  return HARDWARE_REGISTERS[Number(name)] ?? name;
}

const isSetReg = ({ opcode }: Operation): boolean => opcode.name.startsWith('s_setreg');
const whole = (holds: boolean): readonly Span[] => (holds ? [NO_REGISTERS] : NONE);

/** The data of a store or an atomic, if there are more than 64 bits of it. */
function wideData({ opcode: { unit, is, results }, sources }: Operation): readonly Span[] {
  if (!is.vmem || !is.stores || is.direct || unit === 'image') return NONE;
  const place = unit !== 'buffer' ? 1 : results > 0 ? ADDEND : 0;
  return sources.filter((it) => it.at === place && it.count > 2 && isVector(it));
}

/** A buffer access has its resource in SGPRs. Any other scalar source is its offset. */
const hasScalarOffset = ({ opcode, sources }: Operation): boolean =>
  opcode.unit === 'buffer' && sources.some((it) => isScalar(it) && it.count === 1);

/** Whether it puts its result elsewhere than at the start of its register. */
export function movesResult({ opcode: { name, is }, operands }: Operation): boolean {
  if (!is.valu) return false;
  if (name.startsWith('v_cvt_scalef32_sr_pk_fp4_')) return true;
  if (name === 'v_fma_mixhi_f16') return /op_sel_hi\s*:\s*\[\s*1/.test(operands);
  if (!operands.includes('_sel')) return false;
  if (/dst_sel\s*:\s*(?!dword)\w/.test(operands)) return true;
  const bits = /op_sel\s*:\s*\[([^\]]*)\]/.exec(operands)?.[1].split(',') ?? [];
  // The bits after those of the sources are the result's. These conversions use two of them to choose a byte.
  const choosesByte = /^v_cvt_((scalef32_)?sr_[fb][pf]8|scalef32_pk_fp4)_/.test(name);
  const sources = choosesByte ? 2 : operands.replace(/\[[^\]]*\]/g, '').split(',').length - 1;
  return bits.slice(sources).some((bit) => bit.trim() === '1');
}

const GFX9: readonly WaitStateRow[] = [
  {
    name: 'setreg',
    reason: 'a hardware register changes late',
    source: Source.hazards,
    most: 2,
    first: (first) => whole(isSetReg(first)),
    needs(second, _, first) {
      if (second.opcode.name.startsWith('s_rfe')) return Number(hardwareRegister(first) === 'trapsts');
      return /^s_[gs]etreg/.test(second.opcode.name) && hardwareRegister(first) === hardwareRegister(second);
    },
  },
  {
    name: 'vskip',
    reason: 'the mode changes late',
    source: Source.manual,
    most: 2,
    first: ({ opcode }) => whole(opcode.name === 's_setvskip'),
    needs: (second) => second.opcode.name === 's_getreg_b32' && hardwareRegister(second) === 'mode',
  },
  {
    name: 'm0',
    reason: 'this use of M0 does not wait for the scalar ALU',
    source: Source.hazards,
    most: 1,
    first: (first) => (first.opcode.is.salu && writes(first, M0) ? [M0] : NONE),
    needs: (second) =>
      second.opcode.is.direct ||
      second.opcode.is.gds ||
      second.opcode.is.interpolation ||
      /^s_(sendmsg|ttracedata|movrel)|^ds_\w+_addtid/.test(second.opcode.name) ||
      reads(second, one(Special.lds_direct)),
  },
  {
    name: 'sgpr-memory',
    reason: 'a memory instruction does not wait for an SGPR from the vector ALU',
    source: Source.hazards,
    most: 5,
    first: valuResults(isScalar),
    needs: (second, span) => second.opcode.is.vmem && reads(second, span),
  },
  {
    name: 'sgpr-lane',
    reason: 'the choice of a lane does not wait for an SGPR from the vector ALU',
    source: Source.hazards,
    most: 4,
    first: valuResults(isScalar),
    needs: (second, span) => second.sources.some((it) => it.at === 1 && overlap(it, span) && hasLaneSelect(second)),
  },
  {
    name: 'vcc-division',
    reason: 'v_div_fmas does not wait for VCC from the vector ALU',
    source: Source.hazards,
    most: 4,
    first: valuResults((span) => overlap(span, VCC)),
    needs: ({ opcode }) => opcode.is.valu && opcode.is.readsVcc,
  },
  {
    name: 'zero-flag',
    reason: 'VCCZ and EXECZ as sources do not wait for the vector ALU',
    source: Source.manual,
    most: 5,
    first: valuResults((span) => overlap(span, VCC) || isExec(span)),
    needs: (second, span) => second.opcode.is.valu && reads(second, one(isExec(span) ? Special.execz : Special.vccz)),
  },
  {
    name: 'dpp-source',
    reason: 'DPP does not wait for a result of the vector ALU',
    source: Source.hazards,
    most: 2,
    first: valuResults(isVgpr),
    needs: (second, span) => second.opcode.is.dpp && reads(second, span),
  },
  {
    name: 'dpp-exec',
    reason: 'DPP does not wait for EXEC from the vector ALU',
    source: Source.hazards,
    most: 5,
    first: valuResults(isExec),
    needs: ({ opcode }) => opcode.is.dpp,
  },
];

const storeData = (most: number, source: string, holds: (store: Operation) => boolean): WaitStateRow => ({
  name: 'store-data',
  reason: 'a store of more than 64 bits reads its data late',
  source,
  most,
  first: (store) => (store.opcode.is.stores && holds(store) ? wideData(store) : NONE),
  needs: (second, span) => second.opcode.is.valu && writes(second, span),
});

const BEFORE_GFX942: readonly WaitStateRow[] = [storeData(1, Source.hazards, (store) => !hasScalarOffset(store))];

const GFX942: readonly WaitStateRow[] = [
  storeData(2, Source.hazards, (store) => !hasScalarOffset(store)),
  storeData(1, Source.pull(197267), hasScalarOffset),
  {
    name: 'transcendental',
    reason: "a transcendental's result is not forwarded",
    source: Source.hazards,
    most: 1,
    first: ({ opcode, results }) => (opcode.is.transcendental ? results : NONE),
    needs: (second, span) => second.opcode.is.valu && !second.opcode.is.transcendental && reads(second, span),
  },
  {
    name: 'moved-result',
    reason: 'a result that goes to a part of its register is not forwarded',
    source: Source.hazards,
    most: 1,
    first: (first) => (movesResult(first) ? first.results.filter(isVector) : NONE),
    needs: (second, span) => second.opcode.is.valu && touches(second, span),
  },
  {
    name: 'sgpr-vector',
    reason: 'the vector ALU does not wait for an SGPR that it wrote',
    source: Source.hazards,
    most: 2,
    first: valuResults((span) => isSgpr(span) || isExec(span)),
    // By the manual a carry needs none, although LLVM gives it two.
    needs: (second, span) =>
      second.opcode.is.valu && second.sources.some((it) => overlap(it, span) && !isCarryIn(second, it.at)),
  },
  {
    name: 'lane-source',
    reason: 'reading a lane does not wait for a result of the vector ALU',
    source: Source.hazards,
    most: 1,
    first: valuResults(isVgpr),
    needs: (second, span) => reads(second, span) && isLaneRead(second),
  },
  {
    name: 'lane-exec',
    reason: 'reading or writing a lane does not wait for EXEC from the vector ALU',
    source: Source.hazards,
    most: 4,
    first: valuResults(isExec),
    needs: (second) => isLaneRead(second) || hasLaneSelect(second),
  },
];

const GFX950: readonly WaitStateRow[] = [
  {
    name: 'permlane-source',
    reason: 'a swap of lanes does not wait for a result of the vector ALU',
    source: Source.hazards,
    most: 2,
    first: valuResults(isVgpr),
    needs: (second, span) => reads(second, span) && isPermlane(second),
  },
  {
    name: 'permlane-exec',
    reason: 'a swap of lanes does not wait for EXEC from the vector ALU',
    source: Source.hazards,
    most: 4,
    first: valuResults(isExec),
    needs: isPermlane,
  },
];

export function gfx9Rows({ features }: GcnSubtarget): WaitStateRow[] {
  const own = features.has('gfx940-insts') ? GFX942 : BEFORE_GFX942;
  return [...GFX9, ...own, ...(features.has('gfx950-insts') ? GFX950 : [])];
}
