// Writes the tables of @ms/machine-model from the installed LLVM 22; with --check, proves that they are current.
// Needs Debian's llvm-22-dev and a C++ compiler.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { loadExtractor } from '@ms/machine-model/internal';
import { ask } from './ask.js';
import { DATA, format, moduleText } from './module-text.js';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

/** The text of each module, by its path. */
const files = new Map<string, string>();

function add(path: string, type: string, literal: string): void {
  files.set(`${path}.ts`, moduleText(path, type, literal, 'LLVM 22 by tooling/tables/extract.ts'));
}

const { extractTables, extractable } = await loadExtractor();
const catalogs: Record<string, unknown> = {};
const modules: string[] = [];
for (const arch of extractable) {
  const { catalog, target, models, writes } = await extractTables(arch, ask);
  catalogs[arch] = catalog;
  add(`${arch}/target`, 'TargetData', format(target, 4));
  add(`${arch}/writes`, 'WriteData', format(writes, 2));
  const names = models.map((model, id) => {
    // A model is named after the first processor that has it.
    const name = Object.keys(target.processors).find((cpu) => target.processors[cpu].model === id);
    add(`${arch}/${name}`, 'ModelData', format(model, 2));
    return name;
  });
  const [first, second, ...rest] = ['target', 'writes', ...names].map((name) => `() => import('./${arch}/${name}.js')`);
  modules.push(`${arch}: {\ntarget: ${first},\nwrites: ${second},\nmodels: [\n${rest.join(',\n')}\n]}`);
}
add('catalogs', 'Catalogs', format(catalogs, 4));
add('modules', 'TableModules', `{\n${modules.join(',\n')}\n}`);

if (check) {
  const isCurrent = (path: URL, text: string): boolean => existsSync(path) && readFileSync(path, 'utf8') === text;
  const stale = [...files].filter(([path, text]) => !isCurrent(new URL(path, DATA), text)).map(([path]) => path);
  if (stale.length === 0) console.log(`All ${files.size} tables are reproduced exactly`);
  else console.error(`The installed LLVM gives other tables than ${stale.join(', ')}; run this script without --check`);
  process.exitCode = Math.min(stale.length, 1);
} else {
  for (const arch of extractable) rmSync(new URL(arch, DATA), { recursive: true, force: true });
  for (const [path, text] of files) {
    mkdirSync(new URL('.', new URL(path, DATA)), { recursive: true });
    writeFileSync(new URL(path, DATA), text);
  }
}
