import { selectKernels } from '../parity/kernels.js';
import { inputOf } from '../parity/llc-cache.js';

/** The kernels of the corpus as MIR for gfx90a. */
export async function corpusFiles(): Promise<string[]> {
  const files: string[] = [];
  for (const kernel of selectKernels({ cpus: ['gfx90a'] }).filter(({ clangFlags }) => clangFlags === undefined)) {
    const input = await inputOf(kernel, 'pre-ra');
    if (input.failure !== undefined) throw new Error(input.failure);
    files.push(input.path);
  }
  if (files.length === 0) throw new Error('build the corpus first; see docs/corpora.md');
  return files;
}
