import type { MachineModel } from '@ms/machine-model';
import { architectureOf } from '@ms/machine-model/internal';

const models = new Map<string, Promise<unknown>>();

export const forgetModels = (): void => models.clear();

async function loadModel(specifier: string): Promise<unknown> {
  if (architectureOf(specifier)) return { version: 1, name: specifier, base: specifier };
  return (await import('./load.js')).importPlugin('model', specifier, []);
}

/**
 * The default export of the module that `--model` names, or the timing of the processor that it names.
 * It is checked when a processor is loaded with it.
 */
export async function readModel(specifier: string | undefined): Promise<MachineModel | undefined> {
  if (specifier === undefined) return undefined;
  if (!models.has(specifier)) models.set(specifier, loadModel(specifier));
  return (await models.get(specifier)) as MachineModel;
}
