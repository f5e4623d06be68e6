import { data as catalogs } from './data/catalogs.js';
import { ModelError } from './errors.js';
import type { Arch } from './tables/format.js';
import { unpackNumbers } from './tables/packed.js';

/** The processors that have built-in tables. */
export function processorNames(arch: Arch): readonly string[] {
  return Object.keys(catalogs[arch].processors);
}

export const architectures = Object.keys(catalogs) as readonly Arch[];

/** Undefined for a processor without built-in tables. */
export function architectureOf(cpu: string): Arch | undefined {
  return architectures.find((arch) => Object.hasOwn(catalogs[arch].processors, cpu));
}

function parseMattr(mattr: string): { name: string; isEnabled: boolean }[] {
  return mattr
    .toLowerCase()
    .split(',')
    .map((flag) => flag.trim())
    .filter((flag) => flag !== '')
    .map((flag) => ({ name: flag.replace(/^[+-]/, ''), isEnabled: !flag.startsWith('-') }));
}

/**
 * The features in `mattr` that LLVM 22 does not know. Loading ignores them, as llc does, since the attributes in MIR
 * from another release may name some.
 */
export function unknownFeatures(arch: Arch, mattr: string): string[] {
  const known = catalogs[arch].features.split(' ');
  return parseMattr(mattr)
    .map(({ name }) => name)
    .filter((name) => !known.includes(name));
}

/** A processor's features after `mattr`. Enabling one enables what it implies; disabling one disables what implies it. */
export function resolveFeatures(arch: Arch, cpu: string, mattr: string): Set<string> {
  const catalog = catalogs[arch];
  if (!Object.hasOwn(catalog.processors, cpu)) {
    throw new ModelError(`unsupported ${arch} processor '${cpu}'; choose one of ${processorNames(arch).join(', ')}`);
  }
  const names = catalog.features.split(' ');
  const implies = catalog.implies.split(' ').map(unpackNumbers);
  const enabled = new Set<string>();

  function enable(feature: number): void {
    if (enabled.has(names[feature])) return;
    enabled.add(names[feature]);
    implies[feature].forEach(enable);
  }
  function disable(feature: number): void {
    if (!enabled.delete(names[feature])) return;
    for (const [other, implied] of implies.entries()) if (implied.includes(feature)) disable(other);
  }

  unpackNumbers(catalog.processors[cpu]).forEach(enable);
  for (const { name, isEnabled } of parseMattr(mattr)) {
    if (names.includes(name)) (isEnabled ? enable : disable)(names.indexOf(name));
  }
  return enabled;
}
