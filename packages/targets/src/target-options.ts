import { type Arch, processorNames } from '@ms/machine-model';
import { architectureOf, architectures, chooseAmong } from '@ms/machine-model/internal';
import { type MachineFunction, MirError } from '@ms/mir';
import { archOfTriple } from './load-target.js';
import type { TargetOptions } from './target.js';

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

/** Registers and classes that give an architecture away, with a processor to suggest for it. */
const SIGNS: readonly { readonly arch: Arch; readonly names: RegExp; readonly cpu: string }[] = [
  { arch: 'amdgcn', names: /^([sva]gpr|[sva]reg_|exec|vcc)/, cpu: 'gfx90a' },
  { arch: 'x86_64', names: /^(gr\d|vr(128|256|512)|fr\d|eflags|[er]([a-d]x|[sd]i)|[xyz]mm)/, cpu: 'x86-64' },
  { arch: 'riscv64', names: /^(gpr(no|c?$)|vr|vl$|vtype|f\d+_)/, cpu: 'sifive-u74' },
  { arch: 'aarch64', names: /^(gpr\d|fpr\d|zpr|nzcv|[wxqdsz](\d|zr))/, cpu: 'neoverse-v2' },
];

function signOf(fn: MachineFunction): (typeof SIGNS)[number] | undefined {
  const operands = fn.blocks.flatMap(({ instructions }) => instructions.flatMap((instr) => instr.operands));
  const names = [
    ...fn.virtualRegisters.map(({ regClass }) => regClass),
    ...operands.filter(({ kind }) => kind === 'register').map(({ name }) => name),
  ];
  return SIGNS.find((sign) => names.some((name) => sign.names.test(name)));
}

/** For hints in messages. */
export const likelyArchitecture = (fn: MachineFunction): Arch | undefined =>
  archOfTriple(fn.triple ?? '') ?? signOf(fn)?.arch;

/** For a file that names no triple. llc would take the machine that it runs on, which a result must not depend on. */
function tripleFor(fn: MachineFunction, cpu: string | undefined): string {
  if (cpu === undefined) {
    throw new MirError(
      `function '${fn.name}' names no processor; give one, such as --mcpu ${(signOf(fn) ?? SIGNS[0]).cpu}`,
      fn,
    );
  }
  // Every architecture has a `generic`.
  const arch = (cpu === 'generic' && signOf(fn)?.arch) || architectureOf(cpu);
  if (arch) return arch;
  const likely = signOf(fn)?.arch;
  const choices = (likely ? [likely] : architectures).flatMap(processorNames);
  throw new MirError(`unknown processor '${cpu}'; ${chooseAmong(cpu, choices)}`, fn);
}

/** What llc makes of a processor's name, or of its absence. */
export function defaultProcessor(triple: string, cpu: string | undefined): Pick<TargetOptions, 'cpu' | 'tuneCpu'> {
  const arch = archOfTriple(triple);
  if (arch === 'riscv64' && (cpu ?? 'generic') === 'generic') return { cpu: 'generic-rv64' };
  if (cpu !== undefined) return { cpu };
  if (arch === 'x86_64') return { cpu: 'generic', tuneCpu: 'i586' };
  if (arch === 'amdgcn' && triple.includes('amdhsa')) return { cpu: 'generic-hsa' };
  return { cpu: triple.startsWith('arm64e') ? 'apple-a12' : 'generic' };
}

/**
 * The target that llc would use for `fn` if given `overrides` as flags. What they leave open comes from the first
 * `RUN:` line of `text`, the file that `fn` was parsed from, and then from its IR.
 * As in llc, the function's `target-cpu` and `tune-cpu` attributes win over any flag, flags add to its
 * `target-features`, and a triple has a default processor. The release of LLVM is the one that wrote `fn`.
 */
export function targetOptionsOf(fn: MachineFunction, overrides: Partial<TargetOptions> = {}, text = ''): TargetOptions {
  const { model } = overrides;
  if (model?.isa) return { triple: model.name, cpu: model.name, model };
  const run = runLineOptions(text);
  const named = fn.attributes.get('target-cpu') || overrides.cpu || run.cpu || model?.base;
  const triple = overrides.triple || run.triple || fn.triple || tripleFor(fn, named);
  const defaults = defaultProcessor(triple, named);
  const tuneCpu = fn.attributes.get('tune-cpu') || overrides.tuneCpu || defaults.tuneCpu;
  const features = [fn.attributes.get('target-features'), overrides.features ?? run.features].filter(Boolean).join(',');
  return {
    ...(fn.writtenBy && { writtenBy: fn.writtenBy }),
    ...overrides,
    triple,
    cpu: defaults.cpu,
    ...(tuneCpu && { tuneCpu }),
    features,
  };
}
