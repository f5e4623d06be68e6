/** One line per entry down to `depth`, so that a change of LLVM makes a readable diff. */
export function format(value: unknown, depth: number): string {
  const line = JSON.stringify(value);
  if (depth === 0 || line.length <= 120 || typeof value !== 'object' || value === null) return line;
  if (Array.isArray(value)) return `[\n${value.map((item) => format(item, depth - 1)).join(',\n')}\n]`;
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${format(item, depth - 1)}`);
  return `{\n${entries.join(',\n')}\n}`;
}

/** A module under the folder of tables. `origin` names the LLVM and the script. */
export function moduleText(path: string, type: string, literal: string, origin: string): string {
  return `// Generated from ${origin}. Do not edit.
import type { ${type} } from '${'../'.repeat(path.split('/').length)}tables/format.js';

export const data: ${type} = ${literal};
`;
}

export const DATA = new URL('../../packages/machine-model/src/data/', import.meta.url);
