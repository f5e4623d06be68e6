// Which files the plug-ins and models of a request consist of, found without running them.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { architectureOf } from '@ms/machine-model/internal';
import { MUTATIONS } from '@ms/mutations';
import type { BuildFailure, Plugin } from 'esbuild';
import type { StrategyChoice, StrategyOptions } from '../options.js';
import { STRATEGIES } from './catalog.js';

export interface ModuleOptions extends StrategyOptions {
  readonly postRaStrategy?: StrategyChoice;
  readonly against?: readonly string[];
  readonly judge?: string;
}

/** What the options give that is not built in, by name or as a value. */
export function pluginsOf({ strategy, postRaStrategy, against = [], mutation = [], model, judge }: ModuleOptions) {
  const except = <Item>(items: readonly Item[], isBuiltIn: (name: string) => unknown): NonNullable<Item>[] =>
    items.flatMap((item) => (item == null || (typeof item === 'string' && isBuiltIn(item)) ? [] : [item]));
  return [
    ...except([strategy, postRaStrategy, ...against], (name) => STRATEGIES.has(name) || name.startsWith('llc:')),
    ...except(mutation, (name) => MUTATIONS.has(name) || name.startsWith('-')),
    ...except([model, judge], (name) => name === 'llvm' || architectureOf(name)),
  ];
}

/** A plug-in that is given as a value cannot go to another thread. */
export const isPortable = (options: ModuleOptions): boolean => pluginsOf(options).every((it) => typeof it === 'string');

/** Passes over our own packages, and over what cannot be found or read, so that the rest is still listed. */
const LENIENT: Plugin = {
  name: 'lenient',
  setup: (hooks) =>
    hooks.onResolve({ filter: /./ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || kind === 'entry-point') return undefined;
      const { errors } = await hooks.resolve(path, { kind, resolveDir, pluginData: true });
      return errors.length > 0 || /^@ms\/|\.node$/.test(path) ? { external: true } : undefined;
    }),
};

async function filesOf(specifier: string): Promise<string[]> {
  const { build } = await import('esbuild');
  const entry = existsSync(specifier) ? resolve(specifier) : specifier;
  const options = { bundle: true, write: false, metafile: true, platform: 'node', format: 'esm' } as const;
  return build({
    ...options,
    absWorkingDir: resolve(),
    entryPoints: [entry],
    plugins: [LENIENT],
    logLevel: 'silent',
  }).then(
    ({ metafile }) => Object.keys(metafile.inputs).filter((path) => existsSync(path)),
    // Loading the module reports what is wrong with it.
    ({ errors = [] }: Partial<BuildFailure>) =>
      [entry, ...errors.flatMap(({ location }) => location?.file ?? [])].filter((path) => existsSync(path)),
  );
}

/** The settings of a sweep all ask at once. */
const underWay = new Map<string, Promise<string[]>>();

/** Each plug-in and model that the options name, after all that it imports but our own packages. */
export async function moduleFiles(options: ModuleOptions): Promise<string[]> {
  const specifiers = pluginsOf(options).filter((it) => typeof it === 'string');
  for (const it of specifiers) underWay.set(it, underWay.get(it) ?? filesOf(it).finally(() => underWay.delete(it)));
  return (await Promise.all(specifiers.map((it) => underWay.get(it) ?? []))).flat();
}
