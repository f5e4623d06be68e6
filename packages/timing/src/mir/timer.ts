import { type Launch, LaunchError, type Residency, residency } from '@ms/regpressure';
import type { Code, GcnFunction, Instr } from '@ms/targets';
import { isMatrix } from '../classify.js';
import { Role } from '../cost.js';
import { TimingError } from '../error.js';
import type { Loop } from '../loops.js';
import { type Machine, machineOf, type TimingOptions } from '../machine.js';
import { fitFor, lendMean } from '../measured/lend.js';
import type { Program } from '../program.js';
import { FunctionTimer } from '../time.js';
import type { FunctionTiming } from '../timings.js';
import { Hazards } from './hazards.js';
import { Lowering, type MirOp } from './lower.js';
import { pairUp, unpack } from './peepholes.js';
import { insertWaitStates } from './wait-states.js';
import { insertWaits } from './waits.js';

const SHORT_BLOCK = 8;

/** The registers that a function has, or is expected to end with. */
export interface RegisterUse {
  readonly vgprs?: number;
  readonly agprs?: number;
  readonly sgprs?: number;
}

/** The instructions of each block, in some order. */
export type Order = readonly (readonly Instr[])[];

export function gcnOf({ gcn, fn, target }: Code): GcnFunction {
  if (gcn === undefined) throw new TimingError(`only AMD GPU code can be timed, and ${fn.name} is for ${target.arch}`);
  return gcn;
}

/** The waves that a function's launch allows, with this many registers. Beyond those that it may use, it spills. */
export function residencyOf(code: Code, { vgprs = 0, agprs = 0, sgprs = 0 }: RegisterUse, launch: Launch): Residency {
  const gcn = gcnOf(code);
  try {
    const needed = residency({ ...gcn, vgprs, agprs, sgprs: Math.min(sgprs, gcn.maxSgprs) }, launch);
    const capped = residency({ ...gcn, vgprs: gcn.maxVgprs, sgprs: Math.min(sgprs, gcn.maxSgprs) }, launch);
    return capped.waves > needed.waves ? capped : needed;
  } catch (error) {
    if (!(error instanceof LaunchError)) throw error;
    throw new TimingError(`${code.fn.file}:${code.fn.line}: ${code.fn.name}: ${error.message}`);
  }
}

/**
 * As for assembly, only a kernel that calls nothing can be known not to: other code gets its addresses from elsewhere.
 * The attributes alone do not say, as llc gives a kernel the first number whatever they are.
 */
function tellsGroupsApart({ fn, instrs }: Code): boolean {
  const register = Object(fn.properties.machineFunctionInfo).argumentInfo?.workGroupIDX?.reg;
  return (
    fn.callingConvention !== 'amdgpu_kernel' ||
    [...'xyz'].some((axis) => !fn.attributes.has(`amdgpu-no-workgroup-id-${axis}`)) ||
    fn.blocks[0].liveIns.some(({ name }) => `$${name}` === register) ||
    instrs.some(({ opcode, isCall }) => isCall || /ATOMIC_(?!FENCE)/.test(opcode))
  );
}

/** Times orders of one function. It keeps what it has learned of each instruction. */
export class CodeTimer {
  readonly machine: Machine;
  readonly lowering: Lowering;
  readonly hazards: Hazards;

  constructor(
    readonly code: Code,
    registers: RegisterUse,
    private readonly options: TimingOptions,
  ) {
    const resident = residencyOf(code, registers, options);
    const { subtarget } = gcnOf(code);
    const fit = fitFor({ ...code.fn, isKernel: true, cpu: subtarget.cpu }, options);
    this.machine = machineOf(subtarget, resident, lendMean(fit, options), {
      hasProducts: code.instrs.some(({ opcode }) => isMatrix(opcode)),
      hasSameData: !tellsGroupsApart(code),
    });
    this.lowering = new Lowering(code, this.machine);
    this.hazards = new Hazards(this.lowering, this.machine);
  }

  /** The code that llc is expected to make of an order. */
  predict(order: Order): Program {
    const { code, machine } = this;
    const lowered = order.map((instrs) =>
      pairUp(
        code,
        instrs.flatMap((instr) => this.lowering.opsOf(instr)),
        machine,
      ),
    );
    const waiting = insertWaits(code, lowered.map(withOneBranch), machine).map((ops) => unpack(ops, machine));
    return {
      blocks: insertWaitStates(code, waiting, this.hazards, machine).map((ops, index) => {
        const { successors, mir } = code.blocks[index];
        return { line: mir.line, ops, successors };
      }),
      isJump: (_from, _to, isBackEdge) => isBackEdge,
    };
  }

  time(order: Order): FunctionTiming {
    return new FunctionTimer(this.predict(order), this.machine, this.options).time(this.code.fn.name);
  }

  /** The clocks of one innermost loop as estimated, and then under each doubt. Accesses before it are taken to have ended. */
  loopClocks(order: Order, { header, blocks }: Loop): number[] {
    const inside = new Set(blocks);
    // A short block may hold the barrier that staggers the loop's waves.
    const program = this.predict(
      order.map((instrs, block) => (inside.has(block) || instrs.length <= SHORT_BLOCK ? instrs : [])),
    );
    return new FunctionTimer(program, this.machine, this.options).clocksOf(header);
  }
}

/** Block placement makes one of two branches a fall-through. */
function withOneBranch(ops: readonly MirOp[]): readonly MirOp[] {
  return ops.at(-2)?.cost.role === Role.branch || ops.at(-1)?.instr.opcode === 'S_BRANCH' ? ops.slice(0, -1) : ops;
}
