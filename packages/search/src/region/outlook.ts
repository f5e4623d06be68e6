import type { Region } from '@ms/scheduler';
import type { Code, Instr } from '@ms/targets';
import { counterOf, drainedBy, issueCycles, touchedBy } from './accesses.js';
import { Counter } from './problem.js';

/**
 * Looks past the end of a region, along every path, and gives a function that says how many cycles later an access of
 * the region is first waited for: Infinity if beyond `horizon`. A path that loops back into the region waits as soon as
 * it arrives, since the search may put the reader anywhere. That keeps a prefetch from sinking to the end of its loop.
 */
export function outlookOf(code: Code, region: Region, horizon: number): (access: Instr) => number {
  const firstRead = new Map<number, number>();
  const firstDrain = new Map<number, number>();
  const lower = (map: Map<number, number>, key: number, distance: number): void => {
    if (distance < (map.get(key) ?? Infinity)) map.set(key, distance);
  };
  const own = new Set(region.instrs);
  const entered = new Map<number, number>();
  const { block: home, boundary } = region;
  const paths = [{ block: home, from: boundary ? home.instrs.indexOf(boundary) : home.instrs.length, distance: 0 }];
  for (const path of paths) {
    const { block } = path;
    let { distance } = path;
    for (let i = path.from; i < block.instrs.length && distance < horizon; i++) {
      const instr = block.instrs[i];
      if (instr.isDebug) continue;
      for (const location of touchedBy(code, instr, false)) lower(firstRead, location, distance);
      const drains = drainedBy(code, instr);
      for (const counter of [Counter.vector, Counter.local]) if (drains & counter) lower(firstDrain, counter, distance);
      if (!own.has(instr)) distance += issueCycles(instr);
    }
    for (const next of block.successors) {
      if (distance >= (entered.get(next) ?? horizon) || (block === home && path.from === 0 && paths.length > 1))
        continue;
      entered.set(next, distance);
      paths.push({ block: code.blocks[next], from: 0, distance });
    }
  }
  return (access) =>
    Math.min(
      firstDrain.get(counterOf(code, access)) ?? Infinity,
      ...touchedBy(code, access, true).map((location) => firstRead.get(location) ?? Infinity),
    );
}
