// Which LLVM's tables a file is read with. MIR does not say which LLVM wrote it, so this goes by evidence.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Arch } from '@ms/machine-model';
import type { ExtractedTables } from '@ms/machine-model/internal';
import type { MachineFunction } from '@ms/mir';
import { InputError } from '../errors.js';
import { note } from '../warnings.js';
import { cachedEntries, type TableEntry, tablesOf } from './cache.js';

/** What to say of the rules for the code of a release. */
export const rulesFor = (release: number): string => `the order follows LLVM ${release < 23 ? 22 : 23}'s rules`;

/** The release before 22 that printed a function, told by the keys that each writes. */
function olderRelease({ properties }: MachineFunction): number | undefined {
  if ('hasEHCatchret' in properties) return 'noPhis' in properties ? 20 : 19;
  const { savePoint } = (properties.frameInfo ?? {}) as { savePoint?: unknown };
  return 'hasEHContTarget' in properties && savePoint === '' ? 21 : undefined;
}

function isNamedByEnvironment({ binDir }: TableEntry): boolean {
  const llc = (folder: string): string => join(folder, existsSync(join(folder, 'llc')) ? 'llc' : '');
  const named = process.env.MS_LLVM_BIN;
  return Boolean(named) && existsSync(named as string) && realpathSync(llc(named as string)) === llc(binDir);
}

/** From the likeliest. Undefined stands for the built-in tables. */
function candidatesFor(fn: MachineFunction, arch: Arch | undefined): (TableEntry | undefined)[] {
  const entries = cachedEntries().filter((entry) => entry.arch === arch && entry.difference !== null);
  const release = olderRelease(fn);
  const isOfRelease = ({ version }: TableEntry): boolean => Number.parseInt(version, 10) === release;
  // Keys tell 19, 20 and 21 from the rest. A build from between two releases may have those of the earlier.
  const mayHaveWritten = ({ version }: TableEntry): boolean =>
    release === undefined
      ? !('hasEHContTarget' in fn.properties) || Number.parseInt(version, 10) >= 22
      : [release, release + 1].includes(Number.parseInt(version, 10));
  const named = entries.filter((entry) => isNamedByEnvironment(entry) && mayHaveWritten(entry));
  return [...new Set([...named, ...entries.filter(isOfRelease), undefined, ...entries])];
}

async function announce(entry: TableEntry | undefined, release?: number): Promise<void> {
  if (entry === undefined) {
    if (release === undefined) return;
    const remedy = `'ms tables llc-${release}' extracts its own`;
    return note(
      `this looks like MIR of LLVM ${release}, but is read with 22's tables (${remedy}); ${rulesFor(release)}`,
    );
  }
  const { version, binDir, stamp } = entry;
  note(`using the tables of LLVM ${version} in ${binDir}; ${rulesFor(Number.parseInt(version, 10))}`);
  const { buildStamp } = await import('@ms/llvm/internal');
  if (![stamp, undefined].includes(buildStamp(binDir))) {
    throw new InputError(
      `the LLVM in ${binDir} has changed since its tables were extracted; run 'ms tables ${binDir}'`,
    );
  }
}

/** The first candidate that `fits`, or else the likeliest, so that its error is the one reported. */
export async function chooseTables(
  fn: MachineFunction,
  arch: Arch | undefined,
  fits: (entry: TableEntry | undefined) => Promise<boolean>,
): Promise<TableEntry | undefined> {
  const candidates = candidatesFor(fn, arch);
  let chosen = candidates[0];
  for (const candidate of candidates.length > 1 ? candidates : []) {
    if (!(await fits(candidate))) continue;
    chosen = candidate;
    break;
  }
  await announce(chosen, olderRelease(fn));
  return chosen;
}

/** Without MIR to go by: the tables of the LLVM that `MS_LLVM_BIN` names, or else the only ones that have `cpu`. */
export async function namedTables(
  arch: Arch | undefined,
  cpu = '',
): Promise<{ arch: Arch; tables: ExtractedTables } | undefined> {
  const entries = cachedEntries().filter((it) => it.difference !== null && (arch === undefined || it.arch === arch));
  const adding = entries.filter(({ difference }) => difference?.processors.added.includes(cpu));
  const entry = (arch === undefined || adding.length > 0 ? adding : entries).find(isNamedByEnvironment) ?? adding[0];
  await announce(entry);
  return entry && { arch: entry.arch, tables: tablesOf(entry) };
}
