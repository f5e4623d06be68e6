import type { Launch } from '@ms/regpressure';
import type { Code, Instr } from '@ms/targets';
import { Pipe, Port, Role } from '../cost.js';
import { familyWarning, type TimingOptions, unsizedLdsWarning, withUnsizedLds } from '../machine.js';
import type { FunctionTiming } from '../timings.js';
import { addWork, noWork, type Unit } from '../work.js';
import { CodeTimer, gcnOf, type Order, type RegisterUse } from './timer.js';

const LDS_SPACE = 3;

/** Options of {@link timeCode}. The registers, with the launch, decide the waves; without them nothing limits those. */
export interface CodeOptions extends TimingOptions, RegisterUse {
  /** The instructions of each block, in place of their current order. */
  readonly order?: Order;
}

/** The estimated time of a function of MIR. */
export interface CodeTiming extends FunctionTiming {
  /** What had to be guessed, each with its file and line. */
  readonly warnings: readonly string[];
  /** Whose figures were used, if the processor has none of its own. */
  readonly caveat?: string;
}

/** Whether the function touches LDS that only its launch can have reserved. */
function hasDynamicLds({ fn, gcn, instrs }: Code): boolean {
  const info = fn.properties.machineFunctionInfo as { dynLDSAlign?: unknown } | undefined;
  const usesLds = ({ memOperands }: Instr): boolean =>
    memOperands.some(({ addressSpace }) => addressSpace === LDS_SPACE);
  const reservesNone = fn.callingConvention === 'amdgpu_kernel' && gcn?.ldsBytes === 0;
  return Number(info?.dynLDSAlign) > 1 || (reservesNone && instrs.some(usesLds));
}

export function timingWarnings(code: Code, { lds }: Launch): string[] {
  const { file, line, name } = code.fn;
  return lds === undefined && hasDynamicLds(code) ? [`${file}:${line}: ${unsizedLdsWarning(name)}`] : [];
}

/**
 * Estimates the clocks of a function of MIR, before or after register allocation, with the waits and wait states that
 * llc will add. It cannot foresee spills. Throws a `TimingError` unless the function is for an AMD GPU.
 */
export function timeCode(code: Code, options: CodeOptions = {}): CodeTiming {
  const timing = new CodeTimer(code, options, options).time(options.order ?? code.blocks.map(({ instrs }) => instrs));
  const isUnsized = options.lds === undefined && hasDynamicLds(code);
  const residency = isUnsized ? withUnsizedLds(timing.residency) : timing.residency;
  return {
    ...timing,
    residency,
    warnings: timingWarnings(code, options),
    caveat: familyWarning(gcnOf(code).subtarget),
  };
}

/** What one instruction of MIR takes, in clocks. */
export interface InstrClocks {
  /** The unit that does its work; `issue` if it takes only its wave's time, or none. */
  readonly unit: Unit;
  /** How long that unit is busy. For LDS and memory this includes the turns of the other SIMDs. */
  readonly busy: number;
  /** Until its wave can issue again. */
  readonly issue: number;
  /** Until the vector unit can take other work; for a matrix instruction the rest of `busy` is its shadow. */
  readonly vector: number;
  /** From its issue until its result can be used, if it meets no queue. */
  readonly latency: number;
}

/** Gives a function that says what each instruction of `code` takes, for strategies that keep their own time. */
export function instrClocks(code: Code, options: TimingOptions = {}): (instr: Instr) => InstrClocks {
  const { lowering, machine } = new CodeTimer(code, {}, options);
  return (instr) => {
    const ops = lowering.opsOf(instr);
    const work = addWork(noWork(), ops, machine);
    const issue = ops.reduce((sum, { cost }) => sum + cost.issue, 0);
    const { pipe, port, role, latency } = ops[0]?.cost ?? {
      pipe: Pipe.none,
      port: Port.none,
      role: Role.free,
      latency: 0,
    };
    const onPort = port === Port.vector ? 'vector' : port === Port.scalar ? 'scalar' : 'issue';
    const unit = pipe === Pipe.none ? onPort : (Pipe[pipe] as Unit);
    const busy = unit === 'issue' ? issue : work[unit];
    const vector = port === Port.vector ? work.vector : 0;
    return { unit, busy, issue, vector, latency: role === Role.free ? 0 : latency + (pipe === Pipe.none ? 0 : busy) };
  };
}
