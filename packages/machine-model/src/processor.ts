import type { MachineModel } from './custom/definition.js';
import { data as modules } from './data/modules.js';
import { ModelError } from './errors.js';
import {
  addedProcessors,
  architectureOf,
  architectures,
  chooseAmong,
  processorNames,
  resolveFeatures,
} from './features.js';
import { type GcnSubtarget, gcnSubtargetIn } from './gcn-subtarget.js';
import type { InstrDesc, InstructionTable } from './instructions.js';
import type { RegisterTable } from './registers.js';
import type { SchedClass, Timing, TimingVariant } from './sched-model.js';
import { changedTiming, loadChanges, overlaid, withClassAliases, withOperandsOf } from './tables/changes.js';
import type { Arch, ExtractedTables, InstructionData, LlvmRelease } from './tables/format.js';
import { createInstructionTable } from './tables/instruction-table.js';
import { createRegisterTable } from './tables/register-table.js';
import { createTiming } from './tables/timing-table.js';

/** A processor with its features, and all that its tables say. */
export interface Processor extends Timing {
  readonly arch: string;
  readonly cpu: string;
  /** Named as in `llc -mattr`, implied ones included. */
  readonly features: ReadonlySet<string>;
  readonly instructions: InstructionTable;
  readonly registers: RegisterTable;
  readonly gcn: GcnSubtarget | undefined;
  /**
   * The timing of an instruction; undefined where the model says nothing. Where timing depends on operands, `holds`
   * is asked whether a predicate is true of the instruction; see {@link TimingVariant}.
   */
  schedClassOf(
    desc: InstrDesc,
    holds: (predicate: string, test: TimingVariant['test']) => boolean,
  ): SchedClass | undefined;
}

/** Which processor to load. A model with an `isa` or a `base` needs nothing else. */
export interface ProcessorOptions {
  /** By default, the one that has `cpu`. */
  readonly arch?: Arch;
  readonly cpu?: string;
  /** The processor whose timing and tuning features apply, as with clang's `-mtune`. By default `cpu`. */
  readonly tuneCpu?: string;
  /** As in `llc -mattr`, such as `+wavefrontsize64,-xnack`. */
  readonly features?: string;
  /** See {@link gcnSubtarget}. */
  readonly triple?: string;
  /** Changes the processor's timing or, with an `isa`, replaces the processor. */
  readonly model?: MachineModel;
  /** The release of LLVM whose tables apply; 22 by default. */
  readonly llvm?: LlvmRelease;
  /** The release that wrote the code, which decides what operands an opcode has. By default `llvm`. */
  readonly writtenBy?: LlvmRelease;
  /** @internal Those of another LLVM, in place of the built-in ones. */
  readonly tables?: ExtractedTables;
}

type Tables = Omit<Processor, keyof Timing | 'schedClassOf'>;

function assemble(tables: Tables, timing: Timing): Processor {
  const known = new Map<InstrDesc, readonly TimingVariant[]>();
  return {
    ...tables,
    ...timing,
    schedClassOf(desc, holds) {
      let variants = known.get(desc);
      if (!variants) {
        variants = timing.variantsOf(desc);
        known.set(desc, variants);
      }
      for (const { predicate, test, schedClass } of variants) {
        if (predicate === undefined || holds(predicate, test)) return schedClass;
      }
      return undefined;
    },
  };
}

function archOf(cpu: string): Arch {
  const arch = architectureOf(cpu);
  if (arch) return arch;
  throw new ModelError(`unsupported processor '${cpu}'; ${chooseAmong(cpu, architectures.flatMap(processorNames))}`);
}

async function loadBuiltIn(cpu: string, options: ProcessorOptions): Promise<Processor> {
  const { arch = archOf(cpu), features: mattr = '', tables, llvm = 22, writtenBy = llvm } = options;
  // AMDGPU has no tuning apart from its processors.
  const tuneCpu = (arch !== 'amdgcn' && options.tuneCpu) || cpu;
  const isAdded = [cpu, tuneCpu].some((name) => addedProcessors(arch).includes(name));
  const changes = !tables && (isAdded || llvm === 23 || writtenBy === 23) ? await loadChanges(arch) : undefined;
  // A processor that only one release knows has that one's features and timing.
  const later = changes && [cpu, tuneCpu].every((name) => Object.hasOwn(changes.processors, name));
  const followsLater = later && (isAdded || llvm === 23);
  const catalog = followsLater ? changes.catalog : tables?.catalog;
  const gcn = arch === 'amdgcn' ? gcnSubtargetIn(catalog, cpu, mattr, options.triple) : undefined;
  const features = gcn?.features ?? resolveFeatures(arch, { cpu, tuneCpu, mattr, catalog });
  const data = tables?.target ?? (await modules[arch].target()).data;
  const { model, modes } = data.processors[followsLater ? changes.processors[tuneCpu][1] : tuneCpu];
  const timingOf = async (id: number): Promise<Timing> =>
    createTiming(tuneCpu, tables?.models[id] ?? (await modules[arch].models[id]()).data, features);
  const mode = data.modes[modes[gcn?.wavefrontSize === 32 ? 1 : 0]];
  const tableOf = (instructions: InstructionData): InstructionTable =>
    createInstructionTable(instructions, mode, data.registers.classNames);
  const [instructions, registers] = [tableOf(data.instructions), createRegisterTable(data.registers)];
  const facts = { arch, cpu, features, instructions, registers, gcn };
  if (changes === undefined) return assemble(facts, await timingOf(model));

  const laterInstructions = overlaid(tableOf(changes.instructions), instructions);
  const [ruling, other] = followsLater ? [laterInstructions, instructions] : [instructions, laterInstructions];
  const own = followsLater ? changes.models[changes.processors[tuneCpu][0]] : undefined;
  const base =
    own === undefined ? await timingOf(model) : own.base === undefined ? undefined : await timingOf(own.base);
  return assemble(
    {
      ...facts,
      instructions: (writtenBy === 23) === followsLater ? ruling : withOperandsOf(other, ruling),
      registers: withClassAliases(registers, changes.classes),
    },
    own === undefined ? (base as Timing) : changedTiming(tuneCpu, own, base, features),
  );
}

async function loadWithModel(model: MachineModel, options: ProcessorOptions): Promise<Processor> {
  const custom = await import('./custom/index.js');
  custom.checkShape(model);
  const { name, isa, base } = model;
  if (isa) {
    // The name stands for its architecture, by which rules are chosen.
    if (architectures.some((arch) => arch === name)) {
      throw custom.mistake(model, 'name', 'a built-in architecture has this name; choose another');
    }
    const registers = custom.inventRegisters(model, isa);
    const instructions = custom.inventInstructions(model, isa, registers);
    const tables = { arch: name, cpu: name, features: new Set<string>(), instructions, registers, gcn: undefined };
    return assemble(tables, custom.deriveTiming(model, custom.EMPTY_TIMING, instructions));
  }

  const cpu = options.cpu ?? base;
  if (cpu === undefined) throw custom.mistake(model, 'base', 'needed, since no processor is given');
  const allowed =
    options.cpu === undefined ? architectures.flatMap(processorNames) : processorNames(options.arch ?? archOf(cpu));
  if (base !== undefined && !allowed.includes(base)) {
    const subject = options.cpu === undefined ? 'a built-in processor' : `a processor with the opcodes of ${cpu}`;
    throw custom.mistake(model, 'base', `'${base}' is not ${subject}; ${chooseAmong(base, allowed)}`);
  }
  const processor = await loadBuiltIn(cpu, options);
  const inherited =
    base === undefined
      ? processor
      : await loadBuiltIn(base, { arch: processor.arch as Arch, tables: options.tables, llvm: options.llvm });
  const writeNames = await custom.loadWriteNames(processor.arch as Arch, options.tables);
  return assemble(processor, custom.deriveTiming(model, inherited, processor.instructions, writeNames));
}

/**
 * Loads the tables of one processor, and no other's timing. Throws a `ModelError` for an unsupported
 * processor, listing the choices, or for a mistake in the model, naming the entry.
 */
export async function loadProcessor(options: ProcessorOptions): Promise<Processor> {
  if (options.model !== undefined) return loadWithModel(options.model, options);
  return loadBuiltIn(options.cpu ?? '', options);
}
