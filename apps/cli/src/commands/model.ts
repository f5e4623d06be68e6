import { type InstrDesc, loadProcessor, type Processor, type SchedClass, type SchedModel } from '@ms/machine-model';
import type { Command } from 'commander';
import { InputError, UsageError } from '../errors.js';
import { checkTargetFlags } from '../input.js';
import { readModel } from '../model-file.js';
import { formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';

interface ModelFlags {
  readonly mcpu?: string;
  readonly mattr?: string;
  readonly model?: string;
  readonly json?: boolean;
}

const FLAGS = [
  'mayLoad',
  'mayStore',
  'hasSideEffects',
  'mayRaiseFpException',
  'isCall',
  'isTerminator',
  'isRematerializable',
] as const;

const MAX_SUGGESTIONS = 12;

interface Pipeline extends Pick<SchedModel, 'name' | 'issueWidth' | 'microOpBufferSize' | 'loadLatency'> {
  readonly cpu: string;
  readonly resources: readonly { name: string; units: number; bufferSize: number; group: string[] }[];
}

interface Timing {
  readonly latencies: readonly number[];
  readonly microOps: number;
  readonly resources: readonly { resource: string; acquireAt: number; releaseAt: number }[];
  readonly readAdvances: readonly { use: number; cycles: number; fromAnyWrite: boolean }[];
}

interface Opcode {
  readonly name: string;
  readonly operands: readonly { name: string | undefined; regClass: string | undefined; isDef: boolean }[];
  readonly implicitDefs: string[];
  readonly implicitUses: string[];
  readonly flags: readonly string[];
  readonly variants: readonly { when: string | null; timing: Timing | null }[];
}

function pipelineOf({ cpu, model }: Processor): Pipeline {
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

function opcodeOf(processor: Processor, desc: InstrDesc): Opcode {
  const { registers } = processor;
  return {
    name: desc.name,
    operands: desc.operands.map(({ name, regClass }, index) => ({ name, regClass, isDef: index < desc.numDefs })),
    implicitDefs: desc.implicitDefs.map(registers.name),
    implicitUses: desc.implicitUses.map(registers.name),
    flags: FLAGS.filter((flag) => desc[flag]),
    variants: processor.variantsOf(desc).map(({ predicate, schedClass }) => ({
      when: predicate ?? null,
      timing: schedClass ? timingOf(processor, schedClass) : null,
    })),
  };
}

function describePipeline({ name, issueWidth, microOpBufferSize, resources }: Pipeline): string {
  const inOrder = ['in order, waiting for operands', 'in order, stalling'];
  const order = inOrder[microOpBufferSize] ?? `out of order, buffering ${microOpBufferSize} micro-ops`;
  const buffers: Record<number, string> = { [-1]: 'shared', 0: 'reserved at issue', 1: 'in order' };
  const rows = resources.map(({ name, units, bufferSize, group }) => [
    name,
    units,
    buffers[bufferSize] ?? bufferSize,
    group.join(' '),
  ]);
  const table = formatTable([['resource', 'units', 'buffer', 'group of'], ...rows], 4);
  return `${name}: issue width ${issueWidth}, ${order}\n\n${rows.length > 0 ? table : 'No resources are modelled.\n'}`;
}

function timingRows(timing: Timing | null): string[][] {
  if (timing === null) return [['  latency', 'not modelled']];
  const held = ({ resource, acquireAt, releaseAt }: Timing['resources'][number]): string =>
    `${resource} for ${releaseAt - acquireAt}${acquireAt > 0 ? ` from cycle ${acquireAt}` : ''}`;
  return [
    ['  latency', timing.latencies.join(', ')],
    ['  micro-ops', String(timing.microOps)],
    ['  resources', timing.resources.map(held).join(', ')],
    ...timing.readAdvances.map(({ use, cycles, fromAnyWrite }) => [
      '  read advance',
      `${cycles} on read ${use}${fromAnyWrite ? '' : ', from some writes'}`,
    ]),
  ];
}

function describeOpcode(opcode: Opcode): string {
  const operands = (isDef: boolean, implicit: string[]): string =>
    opcode.operands
      .filter((operand) => operand.isDef === isDef)
      .map(({ name, regClass }) => [name, regClass].filter(Boolean).join(':') || '_')
      .concat(implicit.map((name) => `implicit $${name}`))
      .join(', ');
  const rows = [
    ['  defines', operands(true, opcode.implicitDefs)],
    ['  takes', operands(false, opcode.implicitUses)],
    ['  flags', opcode.flags.join(', ')],
    ...opcode.variants.flatMap(({ when, timing }) => {
      if (opcode.variants.length === 1) return timingRows(timing);
      const indented = timingRows(timing).map(([label, value]) => [`  ${label}`, value]);
      return [when === null ? ['  otherwise', ' '] : ['  if', when], ...indented];
    }),
  ];
  return `${opcode.name}\n${formatTable(
    rows.filter(([, value]) => value !== ''),
    2,
  )}`;
}

function findOpcode({ instructions, cpu }: Processor, name: string): InstrDesc {
  const desc = instructions.get(name);
  if (desc) return desc;
  const similar = instructions
    .names()
    .filter((opcode) => opcode.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_SUGGESTIONS);
  const remedy = similar.length > 0 ? `similar ones are ${similar.join(', ')}` : 'spell it as MIR does';
  throw new InputError(`${cpu} has no opcode '${name}'; ${remedy}`);
}

async function show(names: string[], flags: ModelFlags): Promise<void> {
  if (flags.mcpu === undefined && flags.model === undefined) throw new UsageError('give --mcpu, --model or both');
  checkTargetFlags(flags);
  const options = { cpu: flags.mcpu, features: flags.mattr, model: await readModel(flags.model) };
  const processor = await loadProcessor(options).catch((error: Error) => {
    throw new InputError(`${flags.model ?? flags.mcpu}: ${error.message}`, { cause: error });
  });
  const pipeline = pipelineOf(processor);
  const opcodes = names.map((name) => opcodeOf(processor, findOpcode(processor, name)));
  if (flags.json) return writeOutput('-', formatJson({ version: 1, ...pipeline, opcodes }));
  return writeOutput('-', opcodes.length > 0 ? opcodes.map(describeOpcode).join('\n') : describePipeline(pipeline));
}

export function define(command: Command): void {
  command
    .argument('[opcode...]', 'opcodes to show the timing of, as MIR spells them; without any, the pipeline is shown')
    .option('--mcpu <processor>', 'processor, such as gfx90a')
    .option('--mattr <features>', 'features, such as +wavefrontsize64')
    .option('--model <module>', 'a machine model of your own: a .ts or .mjs file, or a package')
    .option('--json', 'write JSON')
    .action(show);
}
