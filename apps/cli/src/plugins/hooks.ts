// Module hooks, which Node runs on a thread of their own once a plug-in is asked for.
import { readFile } from 'node:fs/promises';
import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { TransformFailure } from 'esbuild';

/** A specifier that starts with this is resolved from the working directory, and not from the CLI's own files. */
const FROM_USER = 'ms-plugin:';

const isTypeScript = (url: string): boolean => /^file:.*\.m?ts$/.test(url);

/** What to try when a specifier does not resolve as written. */
function alternatives(specifier: string, parent: string): string[] {
  const library = /^@ms\/([a-z-]+)$/.exec(specifier);
  if (library) return [new URL(`./ms-${library[1]}.js`, import.meta.url).href];
  if (!specifier.startsWith('.') || !isTypeScript(parent)) return [];
  return [specifier.replace(/\.(m?)js$/, '.$1ts'), `${specifier}.ts`, `${specifier}/index.ts`];
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier.startsWith(FROM_USER)) {
    const [name, parentURL] = JSON.parse(specifier.slice(FROM_USER.length));
    try {
      return await next(name, { ...context, parentURL });
    } catch (error) {
      // Told apart from an import of the plug-in's own that is missing.
      const isAbsent = /^(Cannot find package|Invalid module)/.test((error as Error).message);
      throw isAbsent ? Object.assign(new Error(name), { code: 'MS_PLUGIN_NOT_FOUND' }) : error;
    }
  }
  try {
    return await next(specifier, context);
  } catch (error) {
    for (const alternative of alternatives(specifier, context.parentURL ?? '')) {
      try {
        return await next(alternative, context);
      } catch {}
    }
    throw error;
  }
};

export const load: LoadHook = async (url, context, next) => {
  if (!isTypeScript(url)) return next(url, context);
  const { transform } = await import('esbuild');
  const sourcefile = fileURLToPath(url);
  const { code } = await transform(await readFile(sourcefile), {
    loader: 'ts',
    format: 'esm',
    target: 'node20',
    sourcemap: 'inline',
    sourcefile,
  }).catch(({ errors: [{ text, location }] }: TransformFailure) => {
    throw new Error(`${sourcefile}:${location?.line}: ${text}`);
  });
  return { format: 'module', source: code, shortCircuit: true };
};
