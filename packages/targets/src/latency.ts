import type { InstrDesc, SchedClass, SchedModel } from '@ms/machine-model/internal';
import { RegFlag } from '@ms/mir';
import type { Target } from './code.js';
import type { Instr } from './instr.js';
import { isDef, isUse } from './operands.js';

/** What LLVM charges for a write whose latency the model marks as unknown. */
const UNKNOWN_LATENCY = 1000;

function writeLatency(write: SchedClass['writes'][number]): number {
  return write.latency < 0 ? UNKNOWN_LATENCY : write.latency;
}

function defOrdinal(instr: Instr, index: number): number {
  let ordinal = 0;
  for (let i = 0; i < index; i++) if (isDef(instr.operands[i])) ordinal++;
  return ordinal;
}

function readOrdinal(instr: Instr, index: number): number {
  let ordinal = 0;
  for (let i = 0; i < index; i++) {
    const operand = instr.operands[i];
    if (isUse(operand) && (operand.flags & (RegFlag.undef | RegFlag.internal)) === 0) ordinal++;
  }
  return ordinal;
}

function readAdvance(use: Instr, useOperand: number, write: number): number {
  const advances = use.schedClass?.readAdvances;
  if (advances === undefined || advances.length === 0) return 0;
  const ordinal = readOrdinal(use, useOperand);
  for (const advance of advances) {
    if (advance.use === ordinal && (advance.write === 0 || advance.write === write)) return advance.cycles;
  }
  return 0;
}

/** The latencies that follow from a machine model alone, as in LLVM's `TargetSchedModel`. */
export function latencyRules(
  model: SchedModel,
  isHighLatency: (desc: InstrDesc) => boolean,
): Pick<Target, 'instrLatency' | 'dataLatency' | 'outputLatency'> {
  function defaultLatency(instr: Instr): number {
    if (instr.isTransient) return 0;
    if (instr.mayLoad) return model.loadLatency;
    return isHighLatency(instr.desc) ? model.highLatency : 1;
  }

  return {
    instrLatency(instr) {
      if (instr.opcode === 'BUNDLE') return instr.mayLoad ? 2 : 1;
      if (instr.schedClass === undefined) return defaultLatency(instr);
      let latency = 0;
      for (const write of instr.schedClass.writes) latency = Math.max(latency, writeLatency(write));
      return latency;
    },

    dataLatency(def, defOperand, use, useOperand) {
      const writes = def.schedClass?.writes;
      const ordinal = defOrdinal(def, defOperand);
      if (writes === undefined || ordinal >= writes.length) return defaultLatency(def);
      const write = writes[ordinal];
      if (use === undefined) return writeLatency(write);
      return Math.max(0, writeLatency(write) - readAdvance(use, useOperand, write.write));
    },

    outputLatency(def) {
      if (model.microOpBufferSize <= 1) return 1;
      // Renaming lets both writes issue together, unless the first holds a resource that issues in order.
      return def.schedClass?.resources.some((use) => model.resources[use.resource].bufferSize === 0) ? 1 : 0;
    },
  };
}
