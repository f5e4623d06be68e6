/** The exact two-sided sign test: the chance that a fair coin splits so many throws at least as unevenly. */
export function signTest(rises: number, falls: number): number {
  const throws = rises + falls;
  let tail = 0;
  // In logarithms, as 2 to the power of the throws can overflow.
  for (let heads = 0, log = -throws * Math.LN2; heads <= Math.min(rises, falls); heads++) {
    tail += Math.exp(log);
    log += Math.log((throws - heads) / (heads + 1));
  }
  return Math.min(1, 2 * tail);
}
