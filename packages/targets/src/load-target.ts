import { type Arch, loadProcessor, type Processor } from '@ms/machine-model';
import { createTarget, type TargetRules } from './create-target.js';
import type { Target } from './target.js';

/** Names a target, as llc's `-mtriple`, `-mcpu` and `-mattr` do. */
export interface TargetOptions {
  readonly triple: string;
  readonly cpu: string;
  /** Such as `+wavefrontsize64,-xnack`. */
  readonly features?: string;
}

/** A target that cannot be loaded. The message says which ones can. */
export class TargetError extends Error {
  override readonly name = 'TargetError';
}

interface Architecture {
  readonly arch: Arch;
  /** The first part of a triple. */
  readonly spellings: readonly string[];
  loadRules(): Promise<(processor: Processor, options: TargetOptions) => TargetRules>;
}

export const ARCHITECTURES: readonly Architecture[] = [
  { arch: 'amdgcn', spellings: ['amdgcn'], loadRules: async () => (await import('./amdgpu/rules.js')).amdgpuRules },
  {
    arch: 'aarch64',
    spellings: ['aarch64', 'arm64', 'arm64e'],
    loadRules: async () => (await import('./aarch64/rules.js')).aarch64Rules,
  },
  { arch: 'x86_64', spellings: ['x86_64', 'amd64'], loadRules: async () => (await import('./x86/rules.js')).x86Rules },
];

/** Loads the tables and rules of one processor, and of no other architecture. */
export async function loadTarget(options: TargetOptions): Promise<Target> {
  const { triple, cpu, features } = options;
  const architecture = ARCHITECTURES.find(({ spellings }) => spellings.includes(triple.split('-')[0]));
  if (architecture === undefined) {
    const supported = ARCHITECTURES.map(({ arch }) => arch).join(', ');
    throw new TargetError(`unsupported target triple '${triple}'; use one that starts with ${supported}`);
  }
  const [processor, rulesOf] = await Promise.all([
    loadProcessor({ arch: architecture.arch, cpu, features, triple }),
    architecture.loadRules(),
  ]);
  return createTarget(processor, rulesOf(processor, options), triple);
}
