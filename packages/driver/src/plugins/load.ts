import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { ModuleCache } from 'jiti';
import { InputError, UsageError } from '../errors.js';
import { ownPackages } from './packages.js';
import { describeThrown, prepareProcess } from './thrown.js';

/** As Node's `import` looks for it. jiti would also follow NODE_PATH, which package managers set for their own ends. */
function isInstalled(name: string, folder: string): boolean {
  if (existsSync(join(folder, 'node_modules', name))) return true;
  return dirname(folder) !== folder && isInstalled(name, dirname(folder));
}

/** For each of our packages that `file` has no copy of, this program's own. */
function lentPackages(file: string): Record<string, string> {
  const lent = Object.entries(ownPackages());
  return Object.fromEntries(lent.filter(([name]) => !isInstalled(name, dirname(fileURLToPath(file)))));
}

/** In one line, and with the place of a syntax error first, as in our other messages. */
function loadFailure(error: unknown): string {
  return describeThrown(error)
    .replace(/^\w+: (.*?)\s*\n (.+:\d+):\d+$/, '$2: $1')
    .replace(/\nRequire stack:(\n- .*?(?= \(at |$))+/m, '');
}

/** Its cache would go in a folder that other users can write to. */
const JITI_OPTIONS = { fsCache: false };

/** Makes the next import of each of these files, which come each after what it imports, read it again. */
export async function renewModules(paths: readonly string[]): Promise<void> {
  const { createJiti } = await import('jiti');
  const files = paths.filter(existsSync).map((path) => realpathSync(path));
  for (const file of files) delete createJiti(file, JITI_OPTIONS).cache[file];
  // Node never forgets an ES module that it has imported itself. So jiti gets to each first, even in a circle of imports.
  const scripts = files.filter((file) => /\.m?js$/.test(file) && !file.includes('/node_modules/'));
  const cache: ModuleCache = {};
  for (const file of scripts) {
    const exports: object = new Proxy(
      {},
      { get: (_, key) => (cache[file].filename ? cache[file].exports[key] : undefined) },
    );
    cache[file] = { exports } as ModuleCache[string];
  }
  prepareProcess();
  for (const filename of scripts) {
    const jiti = createJiti(filename, { ...JITI_OPTIONS, alias: lentPackages(pathToFileURL(filename).href) });
    try {
      await jiti.evalModule(readFileSync(filename, 'utf8'), { filename, cache, async: true, forceTranspile: true });
    } catch (error) {
      throw new InputError(`cannot load ${filename}: ${loadFailure(error)}`);
    }
  }
}

/** Node would end without a word when `loading` waits for what can no longer happen. */
function unlessStuck<Module>(loading: Promise<Module>): Promise<Module> {
  return new Promise((resolve, reject) => {
    const fail = (): void => reject('it awaits something that never happens');
    process.once('beforeExit', fail);
    loading.then(resolve, reject).finally(() => process.off('beforeExit', fail));
  });
}

const isPath = (specifier: string): boolean => /^\.{0,2}\/|\.(m?ts|[mc]?js)$/.test(specifier);

/**
 * The default export of a file, or of a package that is installed where the user is working.
 * `builtIn` is for the message when `specifier` is neither.
 */
export async function importPlugin(kind: string, specifier: string, builtIn: readonly string[]): Promise<unknown> {
  const isFile = isPath(specifier) && existsSync(specifier);
  if (!isFile && /^\.{0,2}\//.test(specifier))
    throw new InputError(`cannot load the ${kind} ${specifier}: no such file`);
  const { createJiti } = await import('jiti');
  const resolver = createJiti(resolve('ms-plugin'), JITI_OPTIONS);
  const file = isFile ? pathToFileURL(realpathSync(specifier)).href : resolver.esmResolve(specifier, { try: true });
  if (file === undefined) {
    throw new UsageError(
      `unknown ${kind} '${specifier}'; give a file such as ./mine.ts, an installed package, ` +
        `or one of ${builtIn.join(', ')}`,
    );
  }
  prepareProcess();
  let module: { default?: unknown };
  try {
    module = await unlessStuck(createJiti(file, { ...JITI_OPTIONS, alias: lentPackages(file) }).import(file));
  } catch (error) {
    throw new InputError(`cannot load the ${kind} ${specifier}: ${loadFailure(error)}`);
  }
  if (!('default' in module) || module.default === undefined) {
    throw new InputError(`${specifier} has no default export; end it with 'export default' and the ${kind}`);
  }
  return module.default;
}
