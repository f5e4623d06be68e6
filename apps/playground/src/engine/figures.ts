import type { Summary } from '@ms/report';
import type { FunctionTiming } from '@ms/timing';
import { mainLoopOf } from '@ms/timing/internal';
import type { Figure } from '../protocol.js';

/** The first figure is the one that a search lowers. */
export function timingFigures(timing: FunctionTiming, vgprs: number): Figure[] {
  const loop = mainLoopOf(timing);
  return [
    { name: 'clocks', value: timing.clocks },
    ...(loop ? [{ name: 'main loop', value: loop.clocks }] : []),
    { name: 'waves', value: timing.waves, isHigherBetter: true },
    { name: 'VGPRs', value: vgprs },
  ];
}

export function summaryFigures({ timing, occupancy, pressure = [], regions }: Summary): Figure[] {
  const cycles = { name: 'cycles', value: regions.reduce((sum, { weightedCycles }) => sum + weightedCycles, 0) };
  if (timing && occupancy) return [...timingFigures(timing, occupancy.vectorRegisters), cycles];
  return [cycles, ...pressure.slice(0, 2).map(({ name, peak }) => ({ name, value: peak.registers }))];
}
