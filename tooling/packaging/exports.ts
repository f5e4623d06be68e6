// Run as a script, this rewrites exports.txt, the list that makes a change to any package's exports show in review.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { API, ModuleKind, SymbolFlags } from 'typescript/sync';

const packages = fileURLToPath(new URL('../../packages', import.meta.url));

export const LIST = fileURLToPath(new URL('exports.txt', import.meta.url));

export interface Export {
  /** What to import it from, such as `@ms/dag`. */
  readonly from: string;
  readonly name: string;
  readonly isValue: boolean;
  readonly isDocumented: boolean;
}

export function findExports(): Export[] {
  const entries = readdirSync(packages).flatMap((folder) => {
    const manifest = JSON.parse(readFileSync(join(packages, folder, 'package.json'), 'utf8'));
    return Object.entries<string>(manifest.exports)
      .filter(([subpath]) => !subpath.startsWith('./internal'))
      .map(([subpath, file]) => ({ from: join(manifest.name, subpath), file: join(packages, folder, file) }));
  });
  const api = new API({ cwd: packages });
  try {
    const files = entries.map(({ file }) => file);
    const program = api.createProgram(files, { module: ModuleKind.NodeNext });
    const { checker } = program.getProject();
    return entries.flatMap(({ from, file }) => {
      const source = program.getSourceFile(file);
      const module = source && checker.getSymbolAtLocation(source);
      if (!module) throw new Error(`${file} is not a module`);
      return checker.getExportsOfModule(module).map((exported) => {
        const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
        const isDocumented = symbol.getDocumentationComment(checker) !== '';
        return { from, name: exported.name, isValue: (symbol.flags & SymbolFlags.Value) !== 0, isDocumented };
      });
    });
  } finally {
    api.close();
  }
}

export function formatExports(all: readonly Export[]): string {
  const lines = all.map(({ from, name, isValue }) => `${from} ${isValue ? '' : 'type '}${name}\n`);
  return lines.sort().join('');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(LIST, formatExports(findExports()));
