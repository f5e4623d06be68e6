// Plug-ins for esbuild that shorten the command's start.
import { readFileSync } from 'node:fs';

const LIBRARIES = ['dag', 'machine-model', 'mir', 'mutations', 'regpressure', 'scheduler', 'strategies', 'targets'];
const CORE = [
  ...LIBRARIES.map((name) => `@ms/${name}`),
  './src/commands/schedule.ts',
  '@ms/driver/internal/schedule/file',
];

/** Modules of our own. The tables of processors import nothing, so they split no chunk. */
const isOwnCode = (path) => path.endsWith('.ts') && !/[\\/]data[\\/]/.test(path);

/**
 * Puts all that `ms schedule` needs in one chunk, by making every entry import it. Otherwise it would be in some thirty,
 * one for each set of entries that share code, and Node takes over a millisecond for each. `folder` is the CLI's.
 */
export function coreChunk(folder) {
  const virtual = (contents) => ({ contents, resolveDir: folder });
  return {
    name: 'core-chunk',
    setup(build) {
      build.onResolve({ filter: /^ms:core$/ }, ({ path }) => ({ path, namespace: 'core' }));
      build.onResolve({ filter: /./ }, async ({ path, kind, resolveDir }) => {
        if (kind !== 'dynamic-import' && kind !== 'entry-point') return undefined;
        const resolved = await build.resolve(path, { kind: 'import-statement', resolveDir });
        return isOwnCode(resolved.path) ? { path: resolved.path, namespace: 'entry' } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'entry' }, ({ path }) =>
        virtual(`import 'ms:core'; export * from ${JSON.stringify(path)};`),
      );
      build.onLoad({ filter: /./, namespace: 'core' }, () => {
        const imports = CORE.map((path, i) => `import * as m${i} from '${path}';`);
        // A use that the bundler cannot drop.
        return virtual(`${imports.join('')} Object.keys([${CORE.map((_, i) => `m${i}`)}]);`);
      });
    },
  };
}

/** Takes Node's own modules by `require`. To import one is to load every lazy part of it as well. */
export const requiredBuiltins = {
  name: 'required-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin' } : { path, external: true },
    );
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** Ships the tables of each architecture and model as JSON, which is read several times faster than the same as code. */
export const tablesAsJson = {
  name: 'tables-as-json',
  setup(build) {
    build.onLoad({ filter: /[\\/]data[\\/](\w+[\\/][\w-]+|catalogs)\.ts$/, namespace: 'file' }, ({ path }) => ({
      contents: `import { readFileSync } from 'node:fs';
        import file from ${JSON.stringify(path.replace(/ts$/, 'table'))};
        export const data = JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8'));`,
    }));
    build.onResolve({ filter: /\.table$/ }, ({ path }) => ({ path, namespace: 'table' }));
    build.onLoad({ filter: /./, namespace: 'table' }, ({ path }) => {
      const source = readFileSync(path.replace(/table$/, 'ts'), 'utf8');
      const literal = source.slice(source.indexOf('= {') + 2, source.lastIndexOf('}') + 1);
      return { contents: JSON.stringify(JSON.parse(literal)), loader: 'file' };
    });
  },
};
