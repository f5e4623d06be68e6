import { processorNames } from '@ms/machine-model';
import { architectureOf, architectures } from '@ms/machine-model/internal';
import { type MachineFunction, MirError } from '@ms/mir';
import type { TargetOptions } from './load-target.js';

/** The target named by the first `RUN:` line that calls llc, with its continuation lines. */
function runLineOptions(text: string): Partial<TargetOptions> {
  if (!text.includes('RUN:')) return {};
  const commands = Array.from(text.matchAll(/^\uFEFF?[ \t]*[#;]+[ \t]*RUN:(.*)$/gm), (match) => match[1].trim())
    .join('\n')
    .replaceAll('\\\n', ' ')
    .split('\n');
  const command = commands.find((line) => /\bllc\b/.test(line)) ?? '';
  const values = (flag: string): string[] =>
    Array.from(command.matchAll(new RegExp(`\\s--?${flag}[=\\s]+["']?([^\\s"']+)`, 'g')), (match) => match[1]);
  return {
    triple: values('mtriple').at(-1) ?? values('march').at(-1)?.replace('x86-64', 'x86_64'),
    cpu: values('mcpu').at(-1),
    features: values('mattr').join(','),
  };
}

/**
 * The target that llc would use for `fn` if given `overrides` as flags. What they leave open comes from the first
 * `RUN:` line of `text`, the file that `fn` was parsed from, and then from its IR.
 * As in llc, the function's `target-cpu` attribute wins over any flag, and flags add to its `target-features`.
 */
export function targetOptionsOf(fn: MachineFunction, overrides: Partial<TargetOptions> = {}, text = ''): TargetOptions {
  const { model } = overrides;
  if (model?.isa) return { triple: model.name, cpu: model.name, model };
  const run = runLineOptions(text);
  const cpu = fn.attributes.get('target-cpu') || overrides.cpu || run.cpu || model?.base;
  if (!cpu) throw new MirError(`function '${fn.name}' names no processor; give one, such as --mcpu gfx90a`, fn);
  const triple = overrides.triple || run.triple || fn.triple || architectureOf(cpu);
  if (!triple) {
    const known = architectures.flatMap(processorNames).join(', ');
    throw new MirError(`unknown processor '${cpu}'; use one of ${known}`, fn);
  }
  const features = [fn.attributes.get('target-features'), overrides.features ?? run.features].filter(Boolean).join(',');
  return { ...overrides, triple, cpu, features };
}
