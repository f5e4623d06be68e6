import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

/** A heuristic that starts loads sooner, the more so the higher `step` is. Each step changes many orders. */
export const heuristicWith = (step: number): string => `
import { prefer } from '@ms/scheduler';
import { gcnMaxOccupancy, heuristics } from '@ms/strategies';

const lead = ${8 << step};
const early = prefer('early-loads', ({ instr, node, zone }) => (zone.isTop ? 1 : -1) * (Number(instr.mayLoad) * lead - node));
const base = gcnMaxOccupancy();
export default {
  ...base,
  name: 'mine',
  heuristics: base.heuristics?.flatMap((it) => (it === heuristics.nodeOrder ? [early, it] : [it])),
};
`;

/** Starts a watch, and gives the seconds from each of some saves of its plug-in to the comparison. */
export async function secondsAfterSaves(args: readonly string[], plugin: string, count: number): Promise<number[]> {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const times: number[] = [];
  let saved: number | undefined;
  for await (const line of createInterface(child.stderr)) {
    if (line.startsWith('nothing compared')) break;
    if (!line.startsWith('compared in')) continue;
    if (saved !== undefined && times.push((performance.now() - saved) / 1000) === count) break;
    saved = performance.now();
    writeFileSync(plugin, heuristicWith(times.length + 1));
  }
  child.kill();
  if (times.length < count) throw new Error('the watch failed');
  return times;
}
