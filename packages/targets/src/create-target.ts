import type { Processor } from '@ms/machine-model';
import type { InstrDesc, PredicateInstr, RegisterTable } from '@ms/machine-model/internal';
import type { Target } from './code.js';
import { isCommonBoundary, isRematerializable } from './generic-rules.js';
import type { Instr } from './instr.js';
import { latencyRules } from './latency.js';
import { rulesOf } from './releases.js';
import type { RegionPolicy } from './target.js';

/** Where an architecture departs from the defaults. */
export interface TargetRules extends Partial<Omit<Target, keyof Processor | 'triple'>> {
  /** Decides the `SchedVariant` predicate of this name. */
  readonly holds?: (predicate: string, instr: Instr) => boolean;
  /** Whether a result that the model does not time takes the model's `highLatency`. */
  readonly isHighLatency?: (desc: InstrDesc) => boolean;
  /** The latency of a `BUNDLE` with these members. */
  readonly bundleLatency?: (members: readonly Instr[]) => number;
}

const BOTTOM_UP: RegionPolicy = { direction: 'bottomup', tracksPressure: true, disablesLatencyHeuristic: false };

const isMarkedSlow = (desc: InstrDesc): boolean => desc.traits.has('high-latency');

function forPredicate(registers: RegisterTable, { opcode, operands }: Instr): PredicateInstr {
  return {
    opcode,
    operands: operands.map(({ kind, virtualReg, physReg, regClass, value }) => {
      if (virtualReg >= 0) return { register: `%${virtualReg}`, regClass: regClass?.name };
      if (kind === 'register') return { register: `$${registers.name(physReg)}` };
      return kind === 'immediate' ? { value } : { isGlobal: kind === 'global' };
    }),
  };
}

/**
 * Makes a target of a processor. Without rules it schedules bottom-up, reserves no register, and knows no
 * addressing modes, fusion or hazards.
 */
export function createTarget(processor: Processor, rules: TargetRules = {}, triple: string = processor.arch): Target {
  const { holds, isHighLatency = isMarkedSlow, bundleLatency, ...overrides } = rules;
  const { arch, cpu, features, instructions, registers, model, gcn } = processor;
  const latencies = latencyRules(model, isHighLatency);
  return {
    arch,
    triple,
    cpu,
    features,
    instructions,
    registers,
    model,
    gcn,
    llvm: 22,
    llvmRules: rulesOf(22),
    tracksLanes: false,
    stackGrowsUp: false,
    limitsOf: () => ({ reserved: [] }),
    describe: (opcode) => instructions.get(opcode),
    implicitRegister: (reg) => reg,
    registerFile: () => undefined,
    isSchedulingHint: () => false,
    schedClassOf: (instr) =>
      processor.schedClassOf(instr.desc, (predicate, test) =>
        test ? test(forPredicate(registers, instr)) : (holds?.(predicate, instr) ?? false),
      ),
    ...latencies,
    instrLatency: (instr) =>
      bundleLatency && instr.opcode === 'BUNDLE' ? bundleLatency(instr.bundled) : latencies.instrLatency(instr),
    adjustDataLatency: (_def, _defOperand, _use, _useOperand, latency) => latency,
    isBoundary: (_code, block, index) => isCommonBoundary(block.instrs[index]),
    regionPolicy: () => BOTTOM_UP,
    postRaDirection: () => 'topdown',
    address: () => undefined,
    shouldCluster: () => false,
    shouldFuse: () => false,
    compareStores: () => 0,
    isRematerializable,
    createHazardRecognizer: () => undefined,
    ...overrides,
  };
}
