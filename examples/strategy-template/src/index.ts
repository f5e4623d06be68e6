import { prefer, type Strategy } from '@ms/scheduler';
import { gcnMaxOccupancy, heuristics } from '@ms/strategies';

/** Slow instructions go first from the top, and last from the bottom. */
const slowFirst = prefer('slow-first', ({ instr, zone }) => (zone.isTop ? instr.latency : -instr.latency));

const base = gcnMaxOccupancy();

const strategy: Strategy = {
  ...base,
  name: 'slow-first',
  // After the pressure heuristics, so that it gives way where registers are short.
  heuristics: base.heuristics?.flatMap((step) => (step === heuristics.stall ? [slowFirst, step] : [step])),
};

export default strategy;
