// The tables that `ms tables` has extracted: a folder for each LLVM, with an index and the tables of each architecture.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory } from '@ms/llvm/internal/files';
import type { Arch } from '@ms/machine-model';
import { type ExtractedTables, TABLE_FORMAT, type TableDifference } from '@ms/machine-model/internal';
import { causeOf, InputError } from '../errors.js';

/** What the cache holds of one LLVM's tables for one architecture. */
export interface TableEntry {
  readonly format: number;
  readonly arch: Arch;
  readonly binDir: string;
  readonly version: string;
  /** Changes when that LLVM is built again. */
  readonly stamp: string;
  /** Null where the built-in tables are the same, and so none are kept. */
  readonly difference: TableDifference | null;
}

const folder = (): string => join(cacheDirectory(), 'tables');
const INDEX = '.index.json';

export function pathsOf({ binDir, arch }: Pick<TableEntry, 'binDir' | 'arch'>): { index: string; tables: string } {
  const stem = join(folder(), encodeURIComponent(binDir), arch);
  return { index: stem + INDEX, tables: `${stem}.json` };
}

function readJson<Value>(path: string): Value {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${causeOf(error)}; delete its folder, and run 'ms tables' again`);
  }
}

let entries: readonly TableEntry[] | undefined;

/** From the newest release of LLVM. */
export function cachedEntries(): readonly TableEntry[] {
  entries ??= (existsSync(folder()) ? readdirSync(folder(), { recursive: true, encoding: 'utf8' }) : [])
    .filter((name) => name.endsWith(INDEX))
    .sort()
    .map((name) => readJson<TableEntry>(join(folder(), name)))
    .filter(({ format }) => format === TABLE_FORMAT)
    .sort((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }));
  return entries;
}

const loaded = new Map<TableEntry, ExtractedTables>();

export function tablesOf(entry: TableEntry): ExtractedTables {
  const tables = loaded.get(entry) ?? readJson<ExtractedTables>(pathsOf(entry).tables);
  loaded.set(entry, tables);
  return tables;
}
