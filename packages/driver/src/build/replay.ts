// From saved schedules to the request and the plan that give the tuned code again.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { definedNames, lower, namedProcessors, readIr } from '@ms/llvm/internal';
import { fingerprint } from '@ms/search/internal';
import { onFile } from '../errors.js';
import { withDefaults } from '../input/ir.js';
import { installedLlvm } from '../input/llvm.js';
import { parseSource } from '../input/mir.js';
import { type IrRequest, irRequestFor } from '../input/request.js';
import type { Options } from '../options.js';
import type { Plan, Recipe } from './plan.js';
import { flagsOf, readSaved, recipesOf, type Saved } from './saved.js';

const isFolder = (path: string): boolean => onFile('read', path, () => statSync(path).isDirectory());

/** The `.json` files of a folder, or the one file that the path names. */
export function savedFiles(path: string): string[] {
  if (!isFolder(path)) return [path];
  // macOS and editors leave hidden files beside the real ones.
  return onFile('read', path, () => readdirSync(path))
    .filter((name) => /^[^.].*\.json$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** A single file is to fit every function, while a folder serves those that it can. */
export function savedPlan(path: string, llvmVersion: string, files = savedFiles(path).map(readSaved)): Plan {
  const functions = new Map<string, Recipe[]>();
  for (const [name, recipe] of files.flatMap((saved) => recipesOf(saved, llvmVersion))) {
    functions.set(name, [...(functions.get(name) ?? []), recipe]);
  }
  return { functions, otherwise: {}, completeIn: isFolder(path) ? undefined : path, vetsLlvm: true };
}

/** What the options leave open is as it was when tuned. */
function asTuned<Given extends Options>(options: Given, saved: Saved, namesProcessor: boolean): Given {
  return {
    ...options,
    mtriple: options.mtriple ?? saved.triple,
    mcpu: options.mcpu ?? (namesProcessor || saved.cpu.startsWith('generic') ? undefined : saved.cpu),
    mtune: options.mtune ?? saved.tuneCpu,
    mattr: [saved.features, options.mattr].filter(Boolean).join() || undefined,
    llcFlags: withDefaults(options.llcFlags, flagsOf(saved)),
  };
}

async function fits({ file, llvm, ir }: IrRequest, saved: Saved): Promise<boolean> {
  const prints = new Set(saved.functions.map((entry) => entry.fingerprint));
  return parseSource({ file, text: await lower(llvm, ir) }).functions.some((fn) => prints.has(fingerprint(fn)));
}

export async function replayOf<Given extends Options>(
  file: string,
  path: string,
  options: Given,
): Promise<{ request: Given & IrRequest; plan: Plan }> {
  const files = savedFiles(path).map(readSaved);
  const llvm = await installedLlvm();
  const plan = savedPlan(path, llvm.version, files);
  // The options alone may not suffice, as when the processor is only in what was saved.
  const own = await irRequestFor(file, options).catch(() => undefined);
  const ir = own?.ir.text ?? (await readIr(llvm, own?.file ?? file));
  const [names, named] = [new Set(definedNames(ir)), namedProcessors(ir)];
  const cpus = options.mcpu === undefined ? named : [options.mcpu];
  const requests: [Given & IrRequest, Saved][] = [];
  for (const saved of files) {
    const isOwn = plan.completeIn !== undefined || saved.functions.some(({ name }) => names.has(name));
    if (!isOwn || (cpus.length > 0 && !cpus.includes(saved.cpu) && !saved.cpu.startsWith('generic'))) continue;
    // Where the input now contradicts what it was tuned with, the schedule will be found not to fit.
    const request = await irRequestFor(file, asTuned(options, saved, named.length > 0)).catch(() => undefined);
    if (request) requests.push([request, saved]);
  }
  // Functions of different sources can share a name.
  for (const [request, saved] of requests.length > 1 ? requests : []) {
    if (await fits(request, saved)) return { request, plan };
  }
  return { request: requests[0]?.[0] ?? own ?? (await irRequestFor(file, options)), plan };
}
