import { compile, type Llvm, type Phase } from '@ms/llvm';
import { runTool } from '@ms/llvm/internal';
import type { LaunchedKernel } from '../corpus/launches.js';
import { cached } from './cache.js';

const TIMEOUT_MS = 120_000;
const PASSES: Record<Phase, string> = { 'pre-ra': 'machine-scheduler', 'post-ra': 'postmisched' };

export function plainAssembly(llvm: Llvm, kernel: LaunchedKernel): Promise<string> {
  const { file, cpu, features, llcFlags: flags } = kernel;
  return cached(
    llvm,
    kernel,
    'assembly',
    async () => (await compile(llvm, file, { cpu, features, flags, timeoutMs: TIMEOUT_MS })).assembly,
  );
}

/** The MIR of a plain compile, just after the scheduler of a phase or else just before it. */
export function scheduledMir(llvm: Llvm, kernel: LaunchedKernel, phase: Phase, when = 'after'): Promise<string> {
  const { file, cpu, features = '', llcFlags = [] } = kernel;
  const args = [`-mcpu=${cpu}`, `-mattr=${features}`, ...llcFlags, `-stop-${when}=${PASSES[phase]}`, '-o', '-', file];
  return cached(
    llvm,
    kernel,
    `${when} ${phase}`,
    async () => (await runTool(llvm, 'llc', args, { timeoutMs: TIMEOUT_MS })).stdout,
  );
}
