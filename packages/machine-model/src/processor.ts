import { resolveFeatures } from './features.js';
import { type GcnSubtarget, gcnSubtarget } from './gcn-subtarget.js';
import type { InstrDesc, InstructionTable } from './instructions.js';
import type { RegisterTable } from './registers.js';
import type { SchedClass, Timing, TimingVariant } from './sched-model.js';
import type { Arch, TargetData } from './tables/format.js';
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
   * is asked whether a named predicate is true of the instruction.
   */
  schedClassOf(desc: InstrDesc, holds: (predicate: string) => boolean): SchedClass | undefined;
}

/** Which processor to load. */
export interface ProcessorOptions {
  readonly arch: Arch;
  readonly cpu: string;
  /** As in `llc -mattr`, such as `+wavefrontsize64,-xnack`. */
  readonly features?: string;
  /** See {@link gcnSubtarget}. */
  readonly triple?: string;
}

const TABLES: Record<Arch, () => Promise<{ data: TargetData }>> = {
  amdgcn: () => import('./data/amdgcn.js'),
  aarch64: () => import('./data/aarch64.js'),
  x86_64: () => import('./data/x86_64.js'),
};

function classResolver(timing: Timing): Processor['schedClassOf'] {
  const known = new Map<InstrDesc, readonly TimingVariant[]>();
  return (desc, holds) => {
    let variants = known.get(desc);
    if (!variants) {
      variants = timing.variantsOf(desc);
      known.set(desc, variants);
    }
    for (const { predicate, schedClass } of variants)
      if (predicate === undefined || holds(predicate)) return schedClass;
    return undefined;
  };
}

/** Loads the tables of one architecture. Throws a `ModelError`, listing the choices, for an unsupported processor. */
export async function loadProcessor(options: ProcessorOptions): Promise<Processor> {
  const { arch, cpu, features: mattr = '' } = options;
  const gcn = arch === 'amdgcn' ? gcnSubtarget(cpu, mattr, options.triple) : undefined;
  const features = gcn?.features ?? resolveFeatures(arch, cpu, mattr);
  const { data } = await TABLES[arch]();
  const { model, modes } = data.processors[cpu];
  const mode = data.modes[modes[gcn?.wavefrontSize === 32 ? 1 : 0]];
  const timing = createTiming(cpu, data.models[model]);
  return {
    arch,
    cpu,
    features,
    instructions: createInstructionTable(data.instructions, mode, data.registers.classNames),
    registers: createRegisterTable(data.registers),
    gcn,
    ...timing,
    schedClassOf: classResolver(timing),
  };
}
