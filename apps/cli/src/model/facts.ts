// A processor's pipeline and timings as plain data, which is also what `--json` writes.
import type { Processor } from '@ms/machine-model';
import type { InstrDesc, SchedClass, SchedModel, WriteNames } from '@ms/machine-model/internal';

const FLAGS = [
  'mayLoad',
  'mayStore',
  'hasSideEffects',
  'mayRaiseFpException',
  'isCall',
  'isTerminator',
  'isRematerializable',
] as const;

export interface Pipeline extends Pick<SchedModel, 'name' | 'issueWidth' | 'microOpBufferSize' | 'loadLatency'> {
  readonly cpu: string;
  readonly resources: readonly { name: string; units: number; bufferSize: number; group: string[] }[];
}

export interface Timing {
  readonly latencies: readonly number[];
  readonly microOps: number;
  readonly resources: readonly { resource: string; acquireAt: number; releaseAt: number }[];
  readonly readAdvances: readonly { use: number; cycles: number; fromAnyWrite: boolean }[];
}

export interface Opcode {
  readonly name: string;
  readonly operands: readonly { name: string | undefined; regClass: string | undefined; isDef: boolean }[];
  readonly implicitDefs: string[];
  readonly implicitUses: string[];
  readonly flags: readonly string[];
  /** LLVM's `SchedWrite` for each definition, where the names are known. */
  readonly writes: readonly string[];
  readonly variants: readonly { when: string | null; timing: Timing | null }[];
}

export function pipelineOf({ cpu, model }: Processor): Pipeline {
  const { name, issueWidth, microOpBufferSize, loadLatency } = model;
  const resources = model.resources.slice(1).map(({ name, units, bufferSize, members }) => ({
    name,
    units,
    bufferSize,
    group: [...new Set(members)].map((member) => model.resources[member].name),
  }));
  return { name, cpu, issueWidth, microOpBufferSize, loadLatency, resources };
}

function timingOf({ model }: Processor, { microOps, writes, readAdvances, resources }: SchedClass): Timing {
  return {
    latencies: writes.map(({ latency }) => latency),
    microOps,
    resources: resources.map((use) => ({ ...use, resource: model.resources[use.resource].name })),
    readAdvances: readAdvances
      .map(({ use, cycles, write }) => ({ use, cycles, fromAnyWrite: write === 0 }))
      .filter((read, index, all) => all.findIndex((it) => it.use === read.use && it.cycles === read.cycles) === index),
  };
}

export function opcodeOf(processor: Processor, desc: InstrDesc, writeNames: WriteNames): Opcode {
  const { registers } = processor;
  return {
    name: desc.name,
    operands: desc.operands.map(({ name, regClass }, index) => ({ name, regClass, isDef: index < desc.numDefs })),
    implicitDefs: desc.implicitDefs.map(registers.name),
    implicitUses: desc.implicitUses.map(registers.name),
    flags: FLAGS.filter((flag) => desc[flag]),
    writes: writeNames[desc.schedClass] ?? [],
    variants: processor.variantsOf(desc).map(({ predicate, schedClass }) => ({
      when: predicate ?? null,
      timing: schedClass ? timingOf(processor, schedClass) : null,
    })),
  };
}
