import { type Arch, loadProcessor, type MachineModel, type Processor } from '@ms/machine-model';
import type { Target } from './code.js';
import { createTarget, type TargetRules } from './create-target.js';
import { physRegs } from './operands.js';
import { type LlvmRules, rulesOf } from './releases.js';
import type { TargetOptions } from './target.js';

/** A target that cannot be loaded. The message says which ones can. */
export class TargetError extends Error {
  override readonly name = 'TargetError';
}

interface Architecture {
  readonly arch: Arch;
  /** The first part of a triple. */
  readonly spellings: readonly string[];
  loadRules(): Promise<(processor: Processor, options: TargetOptions, llvmRules: LlvmRules) => TargetRules>;
}

const ARCHITECTURES: readonly Architecture[] = [
  { arch: 'amdgcn', spellings: ['amdgcn'], loadRules: async () => (await import('./amdgpu/rules.js')).amdgpuRules },
  {
    arch: 'aarch64',
    spellings: ['aarch64', 'arm64', 'arm64e', 'aarch64_be', 'arm64_32', 'aarch64_32'],
    loadRules: async () => (await import('./aarch64/rules.js')).aarch64Rules,
  },
  {
    arch: 'x86_64',
    spellings: ['x86_64', 'x86_64h', 'amd64'],
    loadRules: async () => (await import('./x86/rules.js')).x86Rules,
  },
  { arch: 'riscv64', spellings: ['riscv64'], loadRules: async () => (await import('./riscv/rules.js')).riscvRules },
];

function architectureFor(triple: string): Architecture | undefined {
  return ARCHITECTURES.find(({ spellings }) => spellings.includes(triple.split('-')[0]));
}

/** Undefined for a triple that has no rules. */
export const archOfTriple = (triple: string): Arch | undefined => architectureFor(triple)?.arch;

/** A model that names no target: one with an `isa` of its own, or with a `base`. */
async function loadModel(model: MachineModel): Promise<Target> {
  const processor = await loadProcessor({ model });
  if (model.isa === undefined) {
    const triple = processor.arch === 'amdgcn' ? 'amdgcn-amd-amdhsa' : processor.arch;
    return loadTarget({ triple, cpu: processor.cpu, model });
  }
  const reserved = physRegs(processor.registers, model.isa.reserved ?? []);
  return createTarget(processor, { limitsOf: () => ({ reserved }) });
}

/** Loads the tables and rules of one processor, and of no other architecture. */
export async function loadTarget(options: TargetOptions | { readonly model: MachineModel }): Promise<Target> {
  if (!('triple' in options) || options.model?.isa) return loadModel(options.model as MachineModel);
  const { triple, cpu, features, model, tables, tuneCpu = cpu === 'x86-64' ? 'generic' : cpu } = options;
  const architecture = architectureFor(triple);
  if (architecture === undefined) {
    const supported = ARCHITECTURES.map(({ arch }) => arch).join(', ');
    throw new TargetError(`unsupported target triple '${triple}'; use one that starts with ${supported}`);
  }
  const { llvm = options.writtenBy ?? 22, writtenBy = llvm } = options;
  const llvmRules = rulesOf(llvm, options.exceptRule);
  const [processor, targetRules] = await Promise.all([
    loadProcessor({
      arch: architecture.arch,
      cpu,
      tuneCpu,
      features,
      triple,
      model,
      tables,
      llvm: llvmRules.tables,
      writtenBy,
    }),
    architecture.loadRules(),
  ]);
  return createTarget(processor, { ...targetRules(processor, options, llvmRules), llvm, llvmRules }, triple);
}
