// What llc and the assembler add to a kernel that is no work of its own.
import type { Statement } from '@ms/assembly';
import type { GcnSubtarget } from '@ms/machine-model';
import type { OccupancyQuery } from '@ms/regpressure';
import type { FunctionTiming } from '../time.js';

/** From gfx10, llc starts small loops at a multiple of this many bytes. */
const LOOP_ALIGNMENT = 64;

/** A block without the `s_nop`s that align the next one. Assembly does not show them, and its object is to take the same time. */
export function withoutAlignment(statements: readonly Statement[], { generation }: GcnSubtarget): readonly Statement[] {
  const end = (statements.at(-1)?.address ?? Number.NaN) + 4;
  if (generation < 10 || end % LOOP_ALIGNMENT !== 0) return statements;
  return statements.slice(
    0,
    statements.findLastIndex(({ mnemonic, operands }) => mnemonic !== 's_nop' || operands !== '0') + 1,
  );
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
