import { data as added } from './data/23/added.js';
import { data as catalogs } from './data/catalogs.js';
import { ModelError } from './errors.js';
import type { Arch, CatalogData } from './tables/format.js';
import { unpackNumbers } from './tables/packed.js';

/** The processors that have built-in tables. */
export function processorNames(arch: Arch): readonly string[] {
  return Object.keys(catalogs[arch].processors);
}

/** Those that LLVM 23 has added. */
export const addedProcessors = (arch: Arch): readonly string[] => added[arch].processors;

export const architectures = Object.keys(catalogs) as readonly Arch[];

/** Undefined for a processor without built-in tables. `generic`, which all have, counts as AMDGPU's. */
export function architectureOf(cpu: string): Arch | undefined {
  return architectures.find(
    (arch) => Object.hasOwn(catalogs[arch].processors, cpu) || addedProcessors(arch).includes(cpu),
  );
}

/** Whether clang writes one name for the other, as `gfx802` for `tonga`. GPUs with the same features can still differ. */
export function areAliases(one: string, other: string): boolean {
  const isAlike = ({ processors }: CatalogData): boolean =>
    Object.hasOwn(processors, one) && processors[one] === processors[other];
  return ![one, other].every((name) => name.startsWith('gfx')) && Object.values(catalogs).some(isAlike);
}

const MAX_CHOICES = 12;

/** The few names that start most like a mistaken one. */
export function nearestNames(mistaken: string, names: readonly string[]): string[] {
  const shared = (name: string): number =>
    [...`${name.toLowerCase()} `].findIndex((char, at) => char !== mistaken[at]?.toLowerCase());
  return [...new Set(names)].sort((a, b) => shared(b) - shared(a)).slice(0, MAX_CHOICES);
}

/** Offers processors in place of a mistaken one. */
export function chooseAmong(mistaken: string, names: readonly string[]): string {
  return `choose one of ${nearestNames(mistaken, names).join(', ')}, or another that 'ms list processors' shows`;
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
 * The features in `mattr` that neither LLVM 22 nor 23 knows. Loading ignores them, as llc does, since the attributes in MIR
 * from another release may name some.
 */
export function unknownFeatures(arch: Arch, mattr: string): string[] {
  const known = [...catalogs[arch].features.split(' '), ...added[arch].features];
  return parseMattr(mattr)
    .map(({ name }) => name)
    .filter((name) => !known.includes(name));
}

/** What the features of a function come from. */
export interface FeatureSources {
  readonly cpu: string;
  readonly mattr: string;
  readonly tuneCpu?: string;
  /** By default the built-in one. */
  readonly catalog?: CatalogData;
}

/** A processor's features after `mattr`. Enabling one enables what it implies; disabling one disables what implies it. */
export function resolveFeatures(arch: Arch, sources: FeatureSources): Set<string> {
  const { cpu, mattr, tuneCpu = cpu, catalog = catalogs[arch] } = sources;
  const [[own], [, tuning = '']] = [cpu, tuneCpu].map((name) => {
    if (Object.hasOwn(catalog.processors, name)) return catalog.processors[name].split(' ');
    throw new ModelError(
      `unsupported ${arch} processor '${name}'; ${chooseAmong(name, Object.keys(catalog.processors))}`,
    );
  });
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

  [own, tuning].flatMap(unpackNumbers).forEach(enable);
  for (const { name, isEnabled } of parseMattr(mattr)) {
    if (names.includes(name)) (isEnabled ? enable : disable)(names.indexOf(name));
  }
  return enabled;
}
