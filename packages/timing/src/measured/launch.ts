// What the waves of a trace say of its launch.
import type { Step, WaveEntry } from './files.js';

/** Waves of one workgroup leave a barrier within this many clocks of each other. */
const TOGETHER = 12;

/** How many waves share a SIMD, in the mean over a wave's life. */
export function residentWaves(waves: readonly WaveEntry[]): number {
  let [together, alive] = [0, 0];
  for (const wave of waves) {
    alive += wave.end - wave.start;
    for (const { simd, start, end } of waves)
      if (simd === wave.simd) together += Math.max(0, Math.min(end, wave.end) - Math.max(start, wave.start));
  }
  return Math.round(together / alive);
}

/** The waves that were on the first SIMD in the middle of its first wave's life, that one first. */
export function firstNeighbours(waves: readonly WaveEntry[]): WaveEntry[] {
  const [first] = waves;
  const middle = (first.start + first.end) / 2;
  return waves.filter(({ simd, start, end }) => simd === first.simd && start <= middle && middle <= end);
}

/** How many of these waves leave their barriers with the first, itself included; undefined if it has none. */
export function wavesOfOneGroup(
  waves: readonly (readonly Step[])[],
  isBarrier: (index: number) => boolean,
): number | undefined {
  const [own, ...others] = waves.map((steps) =>
    steps.flatMap((step, at) => (at > 0 && isBarrier(steps[at - 1][4]) ? [step[0]] : [])),
  );
  const keepsStep = (times: readonly number[]): boolean => {
    let at = 0;
    const shared = own.filter((time) => {
      while (times[at] < time - TOGETHER) at++;
      return times[at] <= time + TOGETHER;
    });
    return shared.length > 0.7 * own.length;
  };
  return own.length === 0 ? undefined : 1 + others.filter(keepsStep).length;
}
