import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { installedLlvm } from '@ms/driver/internal/input/llvm';
import { cachedEntries, pathsOf, type TableEntry } from '@ms/driver/internal/tables/cache';
import { buildStamp, locateLlvm, tableSource } from '@ms/llvm/internal';
import type { Arch } from '@ms/machine-model';
import { architectures, loadExtractor, type NameChanges, TABLE_FORMAT } from '@ms/machine-model/internal';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { causeOf, InputError, UsageError } from '../errors.js';
import { formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';

interface TablesFlags {
  readonly arch?: readonly Arch[];
  readonly list?: boolean;
  readonly json?: boolean;
}

function parseArchitectures(list: string, earlier: readonly Arch[] = []): Arch[] {
  const names = list.split(',') as Arch[];
  if (names.every((name) => architectures.includes(name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`Expected some of ${architectures.join(', ')}, with commas between.`);
}

function describeDifference({ difference }: TableEntry): string {
  if (difference === null) return 'none: the built-in tables serve';
  const counts = Object.entries<NameChanges>({ ...difference })
    .filter(([, { added, removed }]) => added.length + removed.length > 0)
    .map(([what, { added, removed }]) => `${what} +${added.length} -${removed.length}`);
  return counts.join(', ') || 'operands, registers or timing';
}

function show(entries: readonly TableEntry[], { json }: TablesFlags): Promise<void> {
  if (json) {
    const tables = entries.map(({ version: llvm, binDir, arch, difference }) => ({ llvm, binDir, arch, difference }));
    return writeOutput('-', formatJson({ version: 1, tables }));
  }
  if (entries.length === 0) return writeOutput('-', "No tables have been extracted. LLVM 22's are built in.\n");
  const rows = entries.map((entry) => [entry.version, entry.binDir, entry.arch, describeDifference(entry)]);
  return writeOutput('-', formatTable([['LLVM', 'in', 'architecture', 'difference from 22'], ...rows], 4));
}

async function store(entry: TableEntry, tables: unknown): Promise<void> {
  const paths = pathsOf(entry);
  try {
    mkdirSync(dirname(paths.index), { recursive: true });
  } catch (error) {
    throw new InputError(`cannot make the folder ${dirname(paths.index)}: ${causeOf(error)}`);
  }
  // In this order an index never promises tables that are not there.
  if (entry.difference !== null) await writeOutput(paths.tables, JSON.stringify(tables));
  await writeOutput(paths.index, formatJson(entry));
  if (entry.difference === null) rmSync(paths.tables, { force: true });
}

async function extract(place: string | undefined, flags: TablesFlags): Promise<void> {
  if (flags.list && place !== undefined) throw new UsageError('--list takes no LLVM');
  if (flags.list) return show(cachedEntries(), flags);
  const llvm = await (place === undefined ? installedLlvm() : locateLlvm(place));
  const { binDir, version } = llvm;
  const progress = (text: string): unknown => process.stderr.write(`${text}\n`);
  progress(`Linking a reader to LLVM ${version} in ${binDir}`);
  const [source, { askThrough, differenceFromBuiltIn, extractTables }] = await Promise.all([
    tableSource(llvm),
    loadExtractor(),
  ]);
  const wanted = new Set(flags.arch ?? architectures.filter((arch) => source.architectures.includes(arch)));
  const missing = [...wanted].find((arch) => !source.architectures.includes(arch));
  if (missing) throw new InputError(`the LLVM in ${binDir} was built without the target for ${missing}`);

  const entries: TableEntry[] = [];
  for (const arch of wanted) {
    progress(`Reading ${arch}`);
    const tables = await extractTables(arch, askThrough(source.ask));
    const difference = (await differenceFromBuiltIn(arch, tables)) ?? null;
    const entry = { format: TABLE_FORMAT, arch, binDir, version, stamp: buildStamp(binDir) ?? '', difference };
    await store(entry, tables);
    entries.push(entry);
  }
  await show(entries, flags);
  if (Number.parseInt(version, 10) >= 22 && entries.some(({ difference }) => difference !== null)) {
    progress(`MIR that only these tables fit is now read with them. For all other MIR too, set MS_LLVM_BIN=${binDir}`);
  }
}

export function define(command: Command): void {
  command
    .argument('[llvm]', 'its llc, such as llc-19, or its folder (default: the one that MS_LLVM_BIN names)')
    .option('--arch <list>', `only these of ${architectures.join(', ')}`, parseArchitectures)
    .addOption(new Option('--list', 'show what has been extracted').conflicts('arch'))
    .option('--json', 'write JSON')
    .addHelpText('after', "\nNeeds a C++ compiler, and that LLVM's llvm-config, headers and static libraries.")
    .action(extract);
}
