// Student's t interval, and an exact test for samples that are too small for it.

/** P(|T| < t) for Student's T, where `angle` is atan(t / sqrt(degrees)). Abramowitz and Stegun, 26.7.3 and 26.7.4. */
function centralProbability(angle: number, degrees: number): number {
  const isOdd = degrees % 2 === 1;
  const cosine = Math.cos(angle);
  let sum = 0;
  for (let power = degrees % 2, term = isOdd ? cosine : 1; power <= degrees - 2; power += 2) {
    sum += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return isOdd ? (angle + Math.sin(angle) * sum) / (Math.PI / 2) : Math.sin(angle) * sum;
}

/** The t that |T| exceeds with probability `alpha`. */
export function criticalT(alpha: number, degrees: number): number {
  let [low, high] = [0, Math.PI / 2];
  while (high - low > 1e-14) {
    const middle = (low + high) / 2;
    if (centralProbability(middle, degrees) < 1 - alpha) low = middle;
    else high = middle;
  }
  return Math.tan(low) * Math.sqrt(degrees);
}

export const meanOf = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** Student's two-sided interval of the mean of two or more values. */
export function meanInterval(values: readonly number[], alpha: number): [number, number] {
  const mean = meanOf(values);
  const degrees = values.length - 1;
  const margin = criticalT(alpha, degrees) * Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)) / degrees);
  return [mean - margin, mean + margin];
}

/** Fisher's randomization test: the chance that random signs give a sum at least as far from 0. It tries all 2^n. */
export function flipTest(values: readonly number[]): number {
  const sums = values.reduce((partial, value) => partial.flatMap((sum) => [sum + value, sum - value]), [0]);
  // Sums that are equal on paper may round apart.
  return sums.filter((sum) => Math.abs(sum) >= Math.abs(sums[0]) - 1e-12).length / sums.length;
}
