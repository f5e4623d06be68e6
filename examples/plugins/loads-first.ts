import { prefer, type Strategy } from '@ms/scheduler';
import { gcnMaxOccupancy, heuristics } from '@ms/strategies';

// From the top a load goes first, and from the bottom last.
const loadsFirst = prefer('loads-first', ({ instr, zone }) => instr.mayLoad === zone.isTop);
const base = gcnMaxOccupancy();

const strategy: Strategy = {
  ...base,
  name: 'loads-first',
  heuristics: base.heuristics?.flatMap((step) => (step === heuristics.stall ? [loadsFirst, step] : [step])),
};
export default strategy;
