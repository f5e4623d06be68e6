import { type Proof, proveAssembly } from '@ms/assembly';
import { InputError } from '../errors.js';
import { eachKernelFile, type KernelFile, type LoadOptions } from '../kernels/index.js';

const DIFFERENCES_SHOWN = 20;

/** The one piece of assembly at a path. */
export async function onlyKernelFile(path: string, options: LoadOptions): Promise<KernelFile> {
  const all: KernelFile[] = [];
  await eachKernelFile(path, options, (kernels) => {
    if (all.push(kernels) > 1) throw new InputError(`${path} holds more than one file of GPU code; give one of them`);
  });
  return all[0];
}

/** `files` are the names of the two in messages. */
export async function proveFiles(
  before: string,
  after: string,
  options: LoadOptions,
): Promise<Proof & { readonly files: readonly string[] }> {
  const sides = [await onlyKernelFile(before, options), await onlyKernelFile(after, options)];
  const [first, second] = sides.map(({ text, reading }) => ({ ...reading, text }));
  return { ...proveAssembly(first, second), files: [first.file, second.file] };
}

export function describeProof({ differences, assumptions }: Proof, [before, after]: readonly string[]): string[] {
  if (differences.length === 0) {
    return [
      `${after} has the data flow and the memory order of ${before}, and its waits are safe.`,
      ...assumptions.map((assumption) => `This assumes that ${assumption}.`),
    ];
  }
  const lines = differences.slice(0, DIFFERENCES_SHOWN).map((each) => {
    const place = each.after === undefined ? `${before}:${each.before}` : `${after}:${each.after}`;
    return `${place}: ${each.kind === 'unfollowed' ? 'cannot follow this: ' : ''}${each.message}`;
  });
  const more = differences.length - lines.length;
  return [...lines, ...(more > 0 ? [`and ${more} more`] : []), `${after} is not proved to do what ${before} does.`];
}
