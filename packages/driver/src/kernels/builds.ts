// Final code as the report's page shows it.
import { type FinalBuild, shortPaths } from '@ms/report/internal';
import type { AssemblyTiming } from '@ms/timing';
import { tritonWavesOf } from '../input/triton.js';
import { type Options, timingOf } from '../options.js';
import { warn } from '../warnings.js';
import type { Opened } from './files.js';
import { eachKernelFile, type KernelFile, loadOptionsOf } from './index.js';
import { shortNames } from './names.js';
import { timeFile } from './time.js';

/** One build for each input. Functions get their short names and, where one stands in several files, their file's too. */
export async function finalBuildsOf(
  inputs: readonly (string | Opened)[],
  optionsOfEach: readonly (Options & { readonly function?: string })[],
): Promise<FinalBuild[]> {
  const sides: { kernels: KernelFile; timing: AssemblyTiming }[][] = [];
  for (const [at, input] of inputs.entries()) {
    const options = optionsOfEach[at];
    const side: (typeof sides)[number] = [];
    sides.push(side);
    await eachKernelFile(input, loadOptionsOf(options), (kernels) => {
      side.push({ kernels, timing: timeFile(kernels, { ...timingOf(options), timeline: true }) });
    });
  }
  const short = shortNames(sides.flat().flatMap(({ kernels }) => [...kernels.names.values()]));
  const paths = inputs.map((input) => (typeof input === 'string' ? input : input.file));
  const labels = shortPaths(paths.map((path) => path.replace(/(?<=.)\/+$/, '')));
  return sides.map((side, at) => {
    const parts = side.map(({ kernels: { assembly, names, reading }, timing }) => {
      const nameOf = (symbol: string): string => {
        const name = short.get(names.get(symbol) ?? symbol) ?? symbol;
        return side.filter(({ kernels }) => kernels.names.has(symbol)).length > 1 ? `${name} in ${reading.file}` : name;
      };
      const renamed = <Named extends { name: string }>(each: Named): Named => ({ ...each, name: nameOf(each.name) });
      timing.warnings.forEach(warn);
      return {
        read: assembly.functions.map(renamed),
        functions: timing.functions.map(renamed),
        warnings: timing.warnings,
      };
    });
    return {
      label: [...labels.values()][Math.min(at, labels.size - 1)],
      attributeWaves: side.length === 1 ? tritonWavesOf(side[0].kernels.path) : undefined,
      assembly: parts.flatMap(({ read }) => read),
      timing: {
        cpu: side[0].timing.cpu,
        functions: parts.flatMap(({ functions }) => functions),
        warnings: parts.flatMap(({ warnings }) => warnings),
      },
    };
  });
}
