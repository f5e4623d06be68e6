import type { Phase } from '@ms/llvm';
import type { Direction } from '@ms/targets/internal';

/** How both sides are asked to schedule. */
export interface Setting {
  readonly phase: Phase;
  readonly strategy: string;
  readonly direction?: Direction;
  /** Further arguments for llc. */
  readonly llcFlags?: readonly string[];
  /** Their counterpart for our strategy. */
  readonly settings?: Readonly<Record<string, boolean | number | string>>;
}

/** The name under which the command line asks for LLVM's one scheduler after allocation. */
export const POST_RA = 'post-ra';

export const EXACT_GPU_STRATEGIES = ['gcn-max-occupancy', 'gcn-max-ilp', 'gcn-max-memory-clause', POST_RA];
export const GPU_STRATEGIES = [
  ...EXACT_GPU_STRATEGIES,
  'gcn-iterative-minreg',
  'gcn-iterative-ilp',
  'gcn-iterative-max-occupancy-experimental',
  'converge',
  'ilpmax',
  'ilpmin',
];
export const CPU_STRATEGIES = ['default', POST_RA];

export function settingNamed(name: string): Setting {
  // Without this feature, llc's block scheduler crashes or does not end.
  if (name === 'si') return { phase: 'pre-ra', strategy: name, llcFlags: ['-mattr=+si-scheduler'] };
  return name === POST_RA ? { phase: 'post-ra', strategy: 'default' } : { phase: 'pre-ra', strategy: name };
}

export function nameOf(setting: Setting): string {
  return setting.phase === 'post-ra' ? POST_RA : setting.strategy;
}

/** The llc arguments that change a setting's result, other than the choice of pass and strategy. */
export function tuningFlags({ phase, direction, llcFlags = [] }: Setting): string[] {
  return [...(direction ? [`-misched-${phase.replace('-', '')}-direction=${direction}`] : []), ...llcFlags];
}
