/** LLVM's `PressureDiff` has room for this many sets. A physical register of a CPU can belong to more. */
export const MAX_CHANGED_SETS = 16;

/**
 * Adds `times` the weights from `weights[at]` on to `change`, which has an entry per set. To match LLVM, a change
 * keeps only its lowest sets, and what it loses at one step stays lost.
 */
export function addCapped(change: Int32Array, weights: Int32Array, at: number, times: number): void {
  let held = 0;
  for (let i = 0; i < change.length; i++) if (change[i] !== 0) held++;
  for (let i = 0, below = 0; i < change.length && below < MAX_CHANGED_SETS; i++) {
    const weight = times * weights[at + i];
    if (weight !== 0) {
      if (change[i] === 0 && held === MAX_CHANGED_SETS) change[change.findLastIndex((units) => units !== 0)] = 0;
      else if (change[i] === 0) held++;
      change[i] += weight;
      if (change[i] === 0) held--;
    }
    if (change[i] !== 0) below++;
  }
}
