// The figures of whole GPUs, from their makers' data sheets. Clocks are the peak, which a hot kernel does not hold.
import type { GcnSubtarget } from '@ms/machine-model';
import { TimingError } from './error.js';
import { type Family, familyOf } from './hardware.js';

/** One GPU, or the part of a package that a kernel runs on. */
export interface Device {
  readonly name: string;
  readonly cpu: string;
  readonly computeUnits: number;
  readonly megahertz: number;
  /** What the L2 caches deliver together. */
  readonly l2BytesPerClock: number;
  readonly memoryGigabytesPerSecond: number;
}

type Row = [name: string, cpu: string, computeUnits: number, megahertz: number, l2: number, memory: number];

/** The first of each processor is its default. */
const ROWS: readonly Row[] = [
  ['vega64', 'gfx900', 64, 1546, 1024, 484],
  ['mi50', 'gfx906', 60, 1725, 1024, 1024],
  ['mi100', 'gfx908', 120, 1502, 2048, 1229],
  ['mi210', 'gfx90a', 104, 1700, 4096, 1638],
  ['mi250x', 'gfx90a', 110, 1700, 4096, 1638],
  ['mi300x', 'gfx942', 304, 2100, 16384, 5300],
  ['mi300a', 'gfx942', 228, 2100, 12288, 5300],
  ['mi325x', 'gfx942', 304, 2100, 16384, 6000],
  ['mi355x', 'gfx950', 256, 2400, 16384, 8000],
  ['mi350x', 'gfx950', 256, 2200, 16384, 8000],
  ['rx6900xt', 'gfx1030', 80, 2250, 2048, 512],
  ['rx7900xtx', 'gfx1100', 96, 2500, 3072, 960],
  ['rx9070xt', 'gfx1201', 64, 2970, 4096, 640],
];

/** The devices that {@link TimingOptions.device} can name. */
export const DEVICES: readonly Device[] = ROWS.map(
  ([name, cpu, computeUnits, megahertz, l2BytesPerClock, memoryGigabytesPerSecond]) => ({
    name,
    cpu,
    computeUnits,
    megahertz,
    l2BytesPerClock,
    memoryGigabytesPerSecond,
  }),
);

const firstFor = (cpu: string | Family): Device | undefined => DEVICES.find((device) => device.cpu === cpu);

/** A processor without a device of its own gets its family's. */
export function deviceOf(subtarget: GcnSubtarget, given: string | Device | undefined): Device {
  if (typeof given === 'object') return given;
  if (given === undefined) return firstFor(subtarget.cpu) ?? (firstFor(familyOf(subtarget)) as Device);
  const named = DEVICES.find(({ name }) => name === given.toLowerCase().replace(/[\s_-]/g, ''));
  if (named === undefined) {
    throw new TimingError(`there is no device '${given}'; there are ${DEVICES.map(({ name }) => name).join(', ')}`);
  }
  if (named.cpu !== subtarget.cpu)
    throw new TimingError(`${named.name} is a ${named.cpu}, but the code is for ${subtarget.cpu}`);
  return named;
}
