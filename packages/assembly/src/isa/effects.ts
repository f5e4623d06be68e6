// What an instruction of gfx9 does beside its operands, for code that moves it. Addresses are unknown, so each rule
// assumes the worst.
import type { Instruction } from './decode.js';
import { EXEC, overlap, type Span, Special, VCC } from './registers.js';

/** A bit for each. */
export const Space = { lds: 1, memory: 2, both: 3 } as const;

export interface Effects {
  /** `padding` is a wait or a wait state. Nothing crosses a `fixed` one, which may change the mode or read the time. */
  readonly role: 'plain' | 'padding' | 'fixed';
  /** The spaces that it reads and writes. A barrier, a fence, an atomic or a coherent access counts as writing both. */
  readonly loads: number;
  readonly stores: number;
  /** Other waves may rely on what has ended when it runs. */
  readonly synchronizes: boolean;
  /** A part of its vector result, or some of the active lanes, may keep the old value. */
  readonly keepsResult: boolean;
  /** It may read lanes that are off. */
  readonly crossesLanes: boolean;
  /** The registers that it reads and that are not among its sources. */
  readonly hidden: readonly Span[];
}

const FIXED = /^s_(.etreg|getpc|rfe|setvskip)/;
const COHERENT = /\b(glc|sc0|sc1|scc)\b/;
const CROSSES_LANES = /^v_(read(first)?lane|writelane|permlane)|^ds_(b?permute|swizzle|read\w+_tr_)/;
const NARROW_RESULT =
  /^v_(cvt_((scalef32_)?sr_|pkaccum|(norm_|scalef32_)?b?[fiu]16_)|(ashr|sat)_pk|(?!cvt|pk_|pack_|dot)\w+16$)/;
/** The 16-bit instructions that gfx9 took over from gfx8, which clear the high half (LLVM, GCNSubtarget.cpp). */
const CLEARS_HIGH_HALF = /^v_(cvt_f16_f32|(add|sub|subrev|mul|mul_lo|min|max)_[fu]16|lsh[lr]rev_b16)$/;
const FLAT_SCRATCH: Span = { first: Special.flat_scratch, count: 2 };

function roleOf({ opcode: { name, unit, is, results }, operands }: Instruction): Effects['role'] {
  if (/^(s_waitcnt|[sv]_nop)$/.test(name)) return 'padding';
  if (name === 's_barrier' || name === 's_setprio') return 'plain';
  const isOdd =
    is.gds || is.interpolation || /^(export|parameter|image)$/.test(unit) || operands.includes('lds_direct');
  const isSilent = is.valu && results === 0;
  const isScalarOddity = unit === 'smem' && (!is.loads || is.stores);
  return is.sopp || is.jump || is.call || isOdd || isSilent || isScalarOddity || FIXED.test(name) ? 'fixed' : 'plain';
}

function keepsResult({ opcode: { name, is }, operands, statement }: Instruction): boolean {
  if (is.tied || is.dpp || name.includes('d16') || /\btfe\b/.test(operands)) return true;
  if (!is.valu || is.compare || is.mfma) return false;
  // Left out, `dst_unused` preserves.
  const isSdwa = statement.mnemonic.endsWith('_sdwa') || /\b(dst|src\d)_sel\b/.test(operands);
  if (isSdwa) return !/unused_(pad|sext)/.test(operands);
  if (name === 'v_writelane_b32' || (operands.includes('op_sel:') && !name.startsWith('v_pk_'))) return true;
  return NARROW_RESULT.test(name) && !CLEARS_HIGH_HALF.test(name);
}

export function effectsOf(instruction: Instruction): Effects {
  const { opcode, operands, sources } = instruction;
  const { name, unit, is, results } = opcode;
  const role = roleOf(instruction);
  const isCacheControl = is.vmem && !is.loads && !is.stores;
  // `ds_append` and the exchanges are atomics that the tables do not call so.
  const isAtomic = is.atomic || (is.loads && is.stores && !is.direct);
  const isCoherent = (is.vmem || unit === 'smem') && COHERENT.test(operands);
  const synchronizes =
    is.barrier || isAtomic || isCacheControl || isCoherent || (role === 'fixed' && !is.branch && !is.end);
  const space = unit === 'lds' ? Space.lds : unit === 'flat' ? Space.both : Space.memory;
  const [from, to] = !is.direct
    ? [space, space]
    : name.includes('store')
      ? [Space.lds, Space.memory]
      : [Space.memory, Space.lds];
  const names = (first: number): boolean => sources.some((source) => overlap(source, { first, count: 1 }));
  const hidden = [
    (is.valu || is.vmem || unit === 'lds' || unit === 'export' || names(Special.execz)) && EXEC,
    names(Special.vccz) && VCC,
    (unit === 'flat' || unit === 'scratch') && FLAT_SCRATCH,
  ];
  return {
    role,
    loads: is.loads ? from : 0,
    stores: synchronizes ? Space.both : is.stores ? to : 0,
    synchronizes,
    keepsResult: results > 0 && keepsResult(instruction),
    crossesLanes: is.mfma || is.dpp || CROSSES_LANES.test(name),
    hidden: hidden.filter((span) => span !== false),
  };
}

/** An instruction with its effects. */
export interface Effectful {
  readonly instruction: Instruction;
  readonly effects: Effects;
}

/** Whether a wait that ended `access` before `later` may be there for the sake of memory, and not of a register. */
export function mayRelyOn(later: Effectful, access: Effectful): boolean {
  const [own, other] = [later.effects, access.effects];
  if ((own.loads | own.stores) === 0 || (other.loads | other.stores) === 0) return false;
  if (own.synchronizes || other.synchronizes) return true;
  // LDS serves a wave in order.
  if (later.instruction.opcode.unit === 'lds' && access.instruction.opcode.unit === 'lds') return false;
  return own.stores !== 0 || (own.loads & other.stores) !== 0;
}
