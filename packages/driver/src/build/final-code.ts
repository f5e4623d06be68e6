// One record for each function of final code: its registers, spills, resident waves, loops and their time.
import type { FinalCode } from '@ms/llvm/internal';
import { type AssemblyOptions, type AssemblyTiming, type FunctionTiming, TimingError, timeAssembly } from '@ms/timing';
import type { IrRequest } from '../input/request.js';
import { timingOf } from '../options.js';
import { warn } from '../warnings.js';

/** An estimate, and the text that it is of. */
export interface Timed {
  readonly assembly: string;
  readonly timing: AssemblyTiming;
}

/** What one function comes to. A count is undefined where LLVM does not know it, or the target has none. */
export interface FinalFigures extends Omit<FinalCode, 'name' | 'assembly'> {
  /** On a GPU: the waves that fit at its launch, and an estimate of its time. */
  readonly residentWaves?: number;
  readonly clocks?: number;
}

export interface FinalFunction extends FinalCode, FinalFigures {
  readonly timing?: FunctionTiming;
}

const INLINE_ASSEMBLY = /;;#ASMSTART$.*?;;#ASMEND$|; Start of file scope inline assembly$.*?; End of file scope/gms;

/** llc passes inline assembly on as it was written, macros and all. If that can't be read, its lines are left empty. */
export function timeCode(request: IrRequest, assembly: string, more: AssemblyOptions = {}): Timed {
  const { file, ir } = request;
  const options = {
    ...timingOf(request),
    file: `${file} (as assembly)`,
    cpu: ir.cpu,
    features: ir.features,
    isSafe: true,
    ranges: more.timeline === true,
    tripsByFunction: request.tripsByFunction,
    ...more,
  };
  try {
    return { assembly, timing: timeAssembly(assembly, options) };
  } catch (error) {
    if (!(error instanceof TimingError)) throw error;
    const rest = assembly.replace(INLINE_ASSEMBLY, (lines) => lines.replace(/.+/g, ';'));
    const timing = timeAssembly(rest, options);
    warn(`${options.file}: the clocks leave out its inline assembly; 'ms time' expands it, or says why not`);
    return { assembly: rest, timing };
  }
}

/** The code is good without its clocks, so code that can't be timed gets only a warning. */
export function tryTiming(request: IrRequest, assembly: string, more: AssemblyOptions): Timed | undefined {
  try {
    return timeCode(request, assembly, more);
  } catch (error) {
    if (!(error instanceof TimingError)) throw error;
    warn(`no clocks: ${error.message}`);
    return undefined;
  }
}

export function finalFunctions(codes: readonly FinalCode[], timed: Timed | undefined): FinalFunction[] {
  const timings = timed?.timing.functions ?? [];
  const byName = new Map(timings.map((timing) => [timing.name, timing]));
  return codes.map((code, index) => {
    // A name with other than plain characters is escaped in assembly, so functions are also paired by their places.
    const timing = byName.get(code.name) ?? (timings.length === codes.length ? timings[index] : undefined);
    // The assembly states a caller's registers as an expression, which only LLVM works out.
    const most = code.assembly.includes('s_swappc') ? (code.waves ?? Infinity) : Infinity;
    return { ...code, timing, residentWaves: timing && Math.min(most, timing.waves), clocks: timing?.clocks };
  });
}

export const figuresOf = ({ name, assembly, timing, ...figures }: FinalFunction): FinalFigures => figures;
