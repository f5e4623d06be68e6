import { unknownFeatures } from '@ms/machine-model/internal';
import { archOfTriple } from '@ms/targets/internal';
import { InputError } from '../errors.js';
import type { Options } from '../options.js';
import { installedLlvm } from './llvm.js';
import { splitTargetId } from './target-id.js';

/** The processor that this runs on, and the features that it has turned on and off, as llc finds them. */
async function describeHost(): Promise<{ cpu: string; features: string[] }> {
  const llvm = await installedLlvm().catch((error: Error) => {
    throw new InputError(`'native' is looked up by llc: ${error.message}`);
  });
  const { runTool } = await import('@ms/llvm/internal');
  const input = 'define void @f() { ret void }';
  const args = ['-mcpu=native', '-stop-before=machine-scheduler'];
  const { stdout } = await runTool(llvm, 'llc', args, { input, timeoutMs: 60_000 });
  const quoted = (key: string): string => new RegExp(`"${key}"="(.*?)"`).exec(stdout)?.[1] ?? '';
  const triple = /Default target: (\S+)/.exec((await runTool(llvm, 'llc', ['--version'])).stdout)?.[1] ?? '';
  const arch = archOfTriple(triple);
  if (arch === undefined) throw new InputError(`'native' means ${triple}, which is not a supported target`);
  const features = quoted('target-features').split(',');
  return {
    cpu: quoted('target-cpu') || 'generic',
    features: features.filter((feature) => feature && unknownFeatures(arch, feature).length === 0),
  };
}

/** Puts a processor and its features in place of `native` or a target ID, so that records and workers see no difference. */
export async function withPlainTarget<Given extends Options>(options: Given): Promise<Given> {
  const { mcpu, mtune, mattr } = options;
  if (mcpu !== 'native' && mtune !== 'native') return splitTargetId(options);
  const { cpu, features } = await describeHost();
  return {
    ...options,
    ...(mtune === 'native' && { mtune: cpu }),
    // A virtual machine may hide some of its processor's features.
    ...(mcpu === 'native' && { mcpu: cpu, mattr: [...features.sort(), ...(mattr ? [mattr] : [])].join() }),
  };
}
