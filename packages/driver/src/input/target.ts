// From options and a function to the target that it is scheduled for.
import { type Arch, processorNames } from '@ms/machine-model';
import { addedProcessors, architectures, chooseAmong, unknownFeatures } from '@ms/machine-model/internal';
import type { MachineFunction, MirModule } from '@ms/mir';
import { bindFunction, loadTarget, type Target, type TargetOptions, targetOptionsOf } from '@ms/targets';
import { archOfTriple, hasExactOperands, likelyArchitecture } from '@ms/targets/internal';
import { InputError, UsageError } from '../errors.js';
import type { Options } from '../options.js';
import { readModel } from '../plugins/model.js';
import { cachedEntries, type TableEntry, tablesOf } from '../tables/cache.js';
import { chooseTables } from '../tables/choose.js';
import { warn } from '../warnings.js';

/** What the functions of one file share. */
interface FileFacts {
  readonly functions: readonly MachineFunction[];
  /** They may name the target. */
  readonly runLines: string;
  tables?: Promise<TableEntry | undefined>;
}

const files = new WeakMap<MachineFunction, FileFacts>();

export function rememberFile({ functions }: MirModule, text: string): void {
  const lines = text.includes('RUN:') ? text.split('\n').filter((line) => line.includes('RUN:')) : [];
  const facts = { functions, runLines: lines.join('\n') };
  for (const fn of functions) files.set(fn, facts);
}

/** The names that only other LLVMs' tables have. */
const addedNames = (arch: Arch, kind: 'processors' | 'features'): string[] =>
  cachedEntries().flatMap((entry) => (entry.arch === arch && entry.difference?.[kind].added) || []);

/** llc ignores a misspelt processor or feature, and then the results mislead. `guess` is the code's architecture. */
export function checkTarget(given: Options, guess?: () => Arch | undefined): void {
  const { mtriple, mcpu, mtune, mattr } = given;
  let candidates = architectures;
  for (const [flag, cpu] of Object.entries({ '--mcpu': mcpu, '--mtune': mtune })) {
    if (cpu === undefined) continue;
    const has = (arch: Arch): boolean =>
      [processorNames(arch), addedProcessors(arch), addedNames(arch, 'processors')].some((names) =>
        names.includes(cpu),
      );
    if (!candidates.some(has)) {
      const likely = archOfTriple(mtriple ?? '') ?? guess?.();
      const choices = (likely ? [likely] : candidates).flatMap(processorNames);
      throw new UsageError(`unknown processor '${cpu}' in ${flag}; ${chooseAmong(cpu, choices)}`);
    }
    candidates = candidates.filter(has);
  }
  const [unknown] = candidates
    .map((arch) => unknownFeatures(arch, mattr ?? '').filter((name) => !addedNames(arch, 'features').includes(name)))
    .sort((a, b) => a.length - b.length);
  if (unknown.length > 0) {
    throw new UsageError(`unknown feature '${unknown[0]}' in --mattr; use llc's names, each after + or -`);
  }
}

/** The target that llc would use for the function if given these options. */
export function resolveTarget(fn: MachineFunction, given: Options, model?: TargetOptions['model']): TargetOptions {
  const { mtriple: triple, mcpu, mtune, mattr: features, llvmRelease: llvm } = given;
  checkTarget(given, () => likelyArchitecture(fn));
  const overrides = { triple, cpu: mcpu, features, model, ...(mtune && { tuneCpu: mtune }), ...(llvm && { llvm }) };
  const options = targetOptionsOf(fn, overrides, files.get(fn)?.runLines);
  for (const [attribute, flag, asked] of [
    ['target-cpu', '--mcpu', mcpu],
    ['tune-cpu', '--mtune', mtune],
  ] as const) {
    const own = fn.attributes.get(attribute);
    if (asked === undefined || !own || own === asked) continue;
    warn(`${fn.file}: as in llc, the attribute "${attribute}"="${own}" wins over ${flag} ${asked}`);
  }
  return options;
}

/** By model. One that has been edited is another object. */
const targets = new Map<unknown, Map<string, Promise<Target>>>();

/** Each target is loaded once. */
function load(options: TargetOptions, entry: TableEntry | undefined): Promise<Target> {
  const key = JSON.stringify({ ...options, model: undefined, tables: entry?.binDir });
  const known = targets.get(options.model) ?? new Map<string, Promise<Target>>();
  const target = known.get(key) ?? loadTarget({ ...options, tables: entry && tablesOf(entry) });
  targets.set(options.model, known.set(key, target));
  return target;
}

/** A name that the tables lack means that they don't fit. Anything else is a fault. */
const unlessMisfit = (error: Error): Promise<false> | false =>
  ['MirError', 'ModelError', 'TargetError'].includes(error.name) ? false : Promise.reject(error);

/** One choice serves all the functions of a file. */
function tablesFor(fn: MachineFunction, given: Options, triple: string): Promise<TableEntry | undefined> {
  const file = files.get(fn) ?? { functions: [fn], runLines: '' };
  const plain = { ...given, model: undefined };
  async function fits(entry: TableEntry | undefined): Promise<boolean> {
    for (const other of file.functions) {
      const target = await load(resolveTarget(other, plain), entry);
      if (!hasExactOperands(other, target)) return false;
      bindFunction(other, target);
    }
    return true;
  }
  file.tables ??= chooseTables(fn, archOfTriple(triple), (entry) => fits(entry).catch(unlessMisfit));
  return file.tables;
}

/** `rules` go over what the options and the function say of the release of LLVM. */
export async function targetOf(
  fn: MachineFunction,
  given: Options,
  rules: Pick<TargetOptions, 'llvm' | 'exceptRule'> = {},
): Promise<Target> {
  const options = { ...resolveTarget(fn, given, await readModel(given.model)), ...rules };
  const entry = await tablesFor(fn, given, options.triple);
  return load(options, entry).catch((error: Error) => {
    const isModelAtFault = /^(machine )?model\b/.test(error.message);
    const place = isModelAtFault ? given.model : `${fn.file}:${fn.line}: function '${fn.name}'`;
    throw new InputError(`${place}: ${error.message}`, { cause: error });
  });
}
