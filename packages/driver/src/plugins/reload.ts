import { forgetModels } from './model.js';

/** The files of all plug-ins and models, each after what it imports, and the digest of what they now hold. */
export interface Edition {
  readonly files: readonly string[];
  readonly digest: string | undefined;
}

let loaded: string | undefined;

/** Has this thread load plug-ins and models afresh, unless it has this edition already. */
export async function reloadPlugins({ files, digest }: Edition): Promise<void> {
  if (digest === loaded) return;
  loaded = undefined;
  forgetModels();
  await (await import('./load.js')).renewModules(files);
  loaded = digest;
}
