// Reads what tuning needs to know from a candidate's final code.

import { createHash } from 'node:crypto';
import { estimateLoops } from '@ms/llvm/internal';
import { type GcnSubtarget, gcnSubtarget } from '@ms/machine-model';
import type { Outcome } from '@ms/search';
import type { Aids, Figures } from '@ms/search/internal';
import { type FunctionTiming, loopWeight } from '@ms/timing';
import type { Built } from '../build/build.js';
import { type FinalFunction, finalFunctions, timeCode } from '../build/final-code.js';
import { InputError } from '../errors.js';
import type { Subject } from './subject.js';

type Reading = Omit<Outcome, 'recipe'>;

/** The allocator, held to a budget, can do without about this share of the registers that it takes when it is free. */
const SQUEEZABLE = 0.15;

export const timeFigures = ({ waves, clocks, longRun, loops }: FunctionTiming): Omit<Figures, 'spills'> => ({
  residentWaves: waves,
  cycles: clocks,
  longRun,
  loops,
});

function nearWavesOf(
  { vgprs = 0, spills }: FinalFunction,
  { residency: { nextWave }, paddingVgprs = 0 }: FunctionTiming,
  subtarget: GcnSubtarget,
): number | undefined {
  // Asking for more waves also lifts the limit that the padding enforces.
  const excess = (nextWave?.vgprs ?? 0) + paddingVgprs;
  const isNear = nextWave?.ldsBytes === 0 && excess > 0 && excess <= SQUEEZABLE * vgprs;
  return isNear && spills === 0 ? subtarget.wavesWithVgprs(vgprs - excess) : undefined;
}

/** Accumulators in AGPRs must be copied for all but MFMAs. Those in VGPRs leave half of a lone wave's registers unused. */
function otherAccumulatorsOf(
  code: FinalFunction,
  all: readonly FinalFunction[],
  { waves }: FunctionTiming,
  subtarget: GcnSubtarget,
): Aids['accumulators'] {
  const hasMfmas = ({ assembly }: FinalFunction): boolean => assembly.includes('v_mfma');
  if (!subtarget.hasUnifiedRegisterFile || !hasMfmas(code)) return undefined;
  if (/v_mfma\w+ a/.test(code.assembly)) return all.filter(hasMfmas).length === 1 ? 'vgprs' : undefined;
  return waves === 1 && (code.spills > 0 || (code.vgprs ?? 0) > subtarget.addressableArchVgprs) ? 'agprs' : undefined;
}

const digestOf = ({ assembly }: FinalFunction): string => createHash('sha256').update(assembly).digest('hex');

export async function readCpuOutcomes(
  { request, cpuModel }: Pick<Subject, 'request' | 'cpuModel'>,
  built: Built,
): Promise<Reading[]> {
  const estimates = await estimateLoops(request.llvm, built.assembly, { ...request.ir, ...cpuModel });
  const hasPipeliner =
    /^(aarch64|arm64|riscv)/.test(request.ir.triple ?? '') && !/pipeliner/.test(`${request.ir.flags}`);
  return built.functions.map((code, index) => {
    const cycles = Math.round(estimates[index].reduce((sum, loop) => sum + loopWeight(loop.depth) * loop.cycles, 0));
    const pipelined = hasPipeliner && estimates[index].some(({ isInnermost, blocks }) => isInnermost && blocks === 1);
    return {
      figures: { spills: code.spills, vsetvlis: code.vsetvlis, cycles },
      digest: digestOf(code),
      mayUse: { pipelined },
    };
  });
}

/** Only a candidate that may win is timed again, with the model's figures in doubt. */
export function readGpuOutcomes(subject: Subject, built: Built, toBeat?: ReadonlyMap<string, number>): Reading[] {
  const { request } = subject;
  const { cpu, features, triple } = request.ir;
  const subtarget = gcnSubtarget(cpu as string, features, triple);
  const mayWin = !toBeat || built.functions.some(({ name, clocks = 0 }) => clocks <= (toBeat.get(name) ?? -1));
  const functions = mayWin
    ? finalFunctions(built.functions, timeCode(request, built.assembly, { doubts: true }))
    : built.functions;
  return functions.map((code) => {
    const { name, vgprs = 0, sgprs = 0, spills, accumulatorMoves, waves, residentWaves, timing } = code;
    if (timing === undefined) throw new InputError(`${request.file}: there is no code of '${name}' to time`);
    return {
      figures: {
        vgprs,
        sgprs,
        spills,
        accumulatorMoves,
        waves,
        ...timeFigures(timing),
        residentWaves: waves && residentWaves,
      },
      digest: digestOf(code),
      nearWaves: waves && nearWavesOf(code, timing, subtarget),
      mayUse: {
        accumulators: otherAccumulatorsOf(code, functions, timing, subtarget),
        dropHints: subject.functions.get(name)?.hasHints,
      },
    };
  });
}
