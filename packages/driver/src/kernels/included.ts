// Finds the files that source code or assembly includes, so that no output replaces one.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkFoundInputs, replacesFiles } from '../destinations.js';
import { inScratchFolder } from './tools.js';

/** Where llvm-mc finds a file. */
export const includedPath = (name: string, folders: readonly string[]): string | undefined =>
  ['.', ...folders].map((folder) => resolve(folder, name)).find((each) => existsSync(each) && statSync(each).isFile());

/** Runs clang, with any further flags that make it list what it reads. Its driver's `-M` lists nothing for HIP. */
export async function checkingHeaders(clang: (flags: readonly string[]) => Promise<string>): Promise<string> {
  if (!replacesFiles()) return clang([]);
  return inScratchFolder(async (folder) => {
    const list = join(folder, 'read.d');
    const output = await clang(
      ['-dependency-file', list, '-MT', 'all', '-sys-header-deps'].flatMap((it) => ['-Xclang', it]),
    );
    const [, ...paths] = readFileSync(list, 'utf8').match(/(?:\\ |\S)+/g) ?? [];
    checkFoundInputs(paths.map((path) => path.replace(/\\([ #])|\$(\$)/g, '$1$2')));
    return output;
  });
}

/** llvm-mc lists nothing, so every file that the text names counts, whatever conditions stand around it. */
export function checkAssemblerIncludes(source: string, folders: readonly string[]): void {
  if (!replacesFiles()) return;
  const texts = new Map([['', source]]);
  const words = (): string[] => [...texts.values()].flatMap((text) => text.match(/[\w./-]{1,200}/g) ?? []);
  for (const text of texts.values()) {
    for (const [, directive, name] of text.matchAll(/\.(include|incbin)\s*"([^"\n]+)"/gi)) {
      // A macro's argument may be any word.
      const names = name.includes('\\')
        ? [...new Set(words())].map((word) => name.replace(/\\\w+(\\\(\))?/, word))
        : [name];
      const paths = names.flatMap((each) => includedPath(each, folders) ?? []);
      checkFoundInputs(paths);
      if (directive.toLowerCase() === 'incbin') continue;
      for (const path of paths) if (!texts.has(path)) texts.set(path, readFileSync(path, 'utf8'));
    }
  }
}
