// Writes the tables of @ms/machine-model from the installed LLVM 22; with --check, proves that they are current.
// Needs Debian's llvm-22-dev and clang-22.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { packTarget } from './pack-target.js';
import { RECIPES } from './targets.js';

const DATA = new URL('../../packages/machine-model/src/data/', import.meta.url);
const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

/** One line per entry down to `depth`, so that a change of LLVM makes a readable diff. */
function format(value: unknown, depth: number): string {
  const line = JSON.stringify(value);
  if (depth === 0 || line.length <= 120 || typeof value !== 'object' || value === null) return line;
  if (Array.isArray(value)) return `[\n${value.map((item) => format(item, depth - 1)).join(',\n')}\n]`;
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${format(item, depth - 1)}`);
  return `{\n${entries.join(',\n')}\n}`;
}

function emit(file: string, type: string, value: unknown): void {
  const text = `// Generated from LLVM 22 by tooling/tables/extract.ts. Do not edit.
import type { ${type} } from '../tables/format.js';

export const data: ${type} = ${format(value, 4)};
`;
  if (!check) writeFileSync(new URL(file, DATA), text);
  else if (readFileSync(new URL(file, DATA), 'utf8') === text) console.log(`${file} is reproduced exactly`);
  else {
    console.error(`${file} differs from what the installed LLVM gives; run this script without --check`);
    process.exitCode = 1;
  }
}

const catalogs: Record<string, unknown> = {};
for (const [arch, recipe] of Object.entries(RECIPES)) {
  const { catalog, tables } = packTarget(recipe);
  catalogs[arch] = catalog;
  emit(`${arch}.ts`, 'TargetData', tables);
}
emit('catalogs.ts', 'Catalogs', catalogs);
