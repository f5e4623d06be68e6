import { RegFlag } from '@ms/mir';
import { type Candidate, prefer, type Strategy } from '@ms/scheduler';
import { gcnMaxOccupancy, heuristics } from '@ms/strategies';

/** How many more vector registers an instruction writes than it reads. */
function growth({ instr, zone }: Candidate): number {
  let bits = 0;
  for (const { virtualReg, flags, subReg, regClass } of instr.operands) {
    if (virtualReg < 0 || zone.graph.code.virtualRegs[virtualReg].file === 'sgpr') continue;
    bits += (flags & RegFlag.def ? 1 : -1) * (subReg?.size ?? regClass?.sizeInBits ?? 0);
  }
  return bits / 32;
}

// What grows goes late: last from the top, and first from the bottom.
const lateGrowth = prefer('late-growth', (candidate) => {
  const { instr, zone } = candidate;
  const { least, loads } = zone.graph.settings;
  return (growth(candidate) >= Number(least) && (loads === true || !instr.mayLoad)) !== zone.isTop;
});

const base = gcnMaxOccupancy();

const strategy: Strategy = {
  ...base,
  name: 'late-growth',
  heuristics: base.heuristics?.flatMap((step) => (step === heuristics.weakEdges ? [lateGrowth, step] : [step])),
  options: {
    ...base.options,
    least: { description: 'The growth from which an instruction goes late', default: 1, min: -2, max: 2 },
    loads: { description: 'Loads go late too', default: true },
  },
};
export default strategy;
