// What becomes of one damage.
import { repairAssembly } from '@ms/assembly';
import { gcnSubtarget } from '@ms/machine-model';
import { type Damage, damage, pickerOf } from './damages.js';
import { menderOf } from './mending.js';
import { addressCase, needlessCase } from './needless.js';
import type { Output } from './outputs.js';
import { findRace } from './race.js';

const RUNS = 40;

export const isFailure = (verdict: string): boolean => verdict.startsWith('MISSED');

/** The same seed gives the same damages for a kernel, whatever others there are. */
export function* verdictsOn(
  { compiler, kernel, text }: Omit<Output, 'file'>,
  count: number,
  seed: number,
): Generator<{ readonly damage: Damage; readonly verdict: string }> {
  const [pick, pickPath] = ['damage', 'path'].map((purpose) => pickerOf(`${seed} ${kernel.name} ${purpose}`));
  const known = repairAssembly(text).repaired.length;
  const isMended = compiler === 'llc' ? menderOf(kernel) : () => true;

  function judge(made: Damage): string {
    // The repair checks its own result, and throws if a problem is left.
    if (repairAssembly(made.text).repaired.length > known) return 'found and repaired';
    const listed = needlessCase(text, made.text);
    if (listed) return `not needed: ${listed}`;
    const isWait = /^s_wait/.test(made.was) && !/depctr|_alu/.test(made.was);
    const race = isWait && known === 0 && findRace(made.text, gcnSubtarget(kernel.cpu).generation, RUNS, pickPath);
    if (race) return `MISSED: line ${race[0]} races with line ${race[1]}`;
    if (!isMended(made)) return 'LLVM does not mend it';
    const unknown = addressCase(text, made.text);
    if (unknown) return `not judged: ${unknown}`;
    return isWait ? 'not needed: for no register, on any path' : 'MISSED';
  }

  const seen = new Set<string>();
  for (let tries = 0; tries < count; tries++) {
    const made = damage(text, kernel.cpu, pick);
    if (made && seen.size < seen.add(`${made.line} ${made.is}`).size) yield { damage: made, verdict: judge(made) };
  }
}
