// What llc and the assembler add to a kernel that is no work of its own.
import type { AssemblyFunction, Statement } from '@ms/assembly/internal';
import type { OccupancyQuery } from '@ms/regpressure';
import type { FunctionTiming } from '../timings.js';

/** From gfx10, llc starts small loops at a multiple of this many bytes. */
const LOOP_ALIGNMENT = 64;

/** On gfx101x no branch may go 0x3f words. The assembler makes that 0x40, with an `s_nop` after the branch. */
const LENGTHENED_BRANCH = /: BF8[2-9]0040$/;

const isNop = ({ mnemonic, operands }: Statement): boolean => mnemonic === 's_nop' && operands === '0';

/** A block without the `s_nop`s that the assembler added. Assembly lacks them, and its object is to take the same time. */
export function withoutAddedNops({ blocks, subtarget }: AssemblyFunction, block: number): readonly Statement[] {
  const { statements } = blocks[block];
  const before = subtarget.features.has('offset-3f-bug') ? blocks[block - 1]?.statements.at(-1) : undefined;
  const start = Number(LENGTHENED_BRANCH.test(before?.comment ?? '') && isNop(statements[0]));
  const next = (statements.at(-1)?.address ?? Number.NaN) + 4;
  const alignsNext = subtarget.generation >= 10 && next % LOOP_ALIGNMENT === 0;
  return statements.slice(start, alignsNext ? statements.findLastIndex((each) => !isNop(each)) + 1 : undefined);
}

/**
 * To hold a kernel to the most waves that its LDS or `amdgpu-waves-per-eu` allows, llc declares VGPRs that it never uses.
 * This takes those out of the advice, since they go when the limit does. `used` is the count in the metadata.
 */
export function withoutPadding(
  timing: FunctionTiming,
  { subtarget, vgprs: declared = 0 }: OccupancyQuery,
  used: unknown,
): FunctionTiming {
  const { nextWave, limiter } = timing.residency;
  if (!nextWave?.vgprs || typeof used !== 'number' || used >= declared) return timing;
  // llc pads to the very first count that loses a wave.
  if (subtarget.wavesWithVgprs(declared - 1) === subtarget.wavesWithVgprs(declared)) return timing;
  const paddingVgprs = Math.min(nextWave.vgprs, declared - used);
  const residency = {
    ...timing.residency,
    limiter: limiter === 'vgprs' ? 'waves-per-eu' : limiter,
    nextWave: { ...nextWave, vgprs: nextWave.vgprs - paddingVgprs },
  };
  return { ...timing, residency, paddingVgprs };
}
