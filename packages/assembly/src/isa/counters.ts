// The counters that a wave can wait on, and how each generation writes such a wait.
import type { GcnSubtarget } from '@ms/machine-model';

/**
 * The first seven count a wave's accesses that have not ended. Before gfx12 several kinds share `load` or `lds`. The
 * others, from gfx10 on, count instructions that have yet to write or read their registers.
 */
export enum Counter {
  load,
  store,
  lds,
  scalar,
  sample,
  bvh,
  export,
  va_vdst,
  va_sdst,
  va_vcc,
  sa_sdst,
  vm_vsrc,
}

export const ACCESS_COUNTERS = 7;
const COUNTERS = 12;

/** By {@link Counter}: how many may still be under way. */
export type Limits = readonly number[];

export const noLimits = (): number[] => new Array(COUNTERS).fill(Infinity);

type Field = readonly [counter: Counter, shift: number, bits: number];

const ALU_FIELDS: readonly Field[] = [
  [Counter.va_vdst, 12, 4],
  [Counter.va_sdst, 9, 3],
  [Counter.vm_vsrc, 2, 3],
  [Counter.va_vcc, 1, 1],
  [Counter.sa_sdst, 0, 1],
];
const ALU_WAIT = /^s_wait(cnt_depctr|_alu)$/;

/** The most that a counter holds. A wave with so many under way starts no other until one has ended. */
export function capacityOf(counter: Counter, { generation }: GcnSubtarget): number {
  if (counter >= ACCESS_COUNTERS) return (1 << (ALU_FIELDS.find(([it]) => it === counter) as Field)[2]) - 1;
  if (counter === Counter.export || counter === Counter.bvh) return 7;
  if (counter === Counter.scalar) return 31;
  return generation < (counter === Counter.lds ? 10 : 9) ? 15 : 63;
}

const NAMED: ReadonlyMap<string, Counter> = new Map([
  ...(['vm', 'load'] as const).map((name) => [`${name}cnt`, Counter.load] as const),
  ...(['vs', 'store'] as const).map((name) => [`${name}cnt`, Counter.store] as const),
  ...(['lgkm', 'ds'] as const).map((name) => [`${name}cnt`, Counter.lds] as const),
  ['kmcnt', Counter.scalar],
  ['samplecnt', Counter.sample],
  ['bvhcnt', Counter.bvh],
  ['expcnt', Counter.export],
  // gfx1250 counts its copies into LDS apart. Here they share the counter of loads.
  ['asynccnt', Counter.load],
  ['tensorcnt', Counter.load],
  ...ALU_FIELDS.map(([counter]) => [`depctr_${Counter[counter]}`, counter] as const),
]);

/** The counters that a wait of this name can hold. */
export function countersOf(name: string): Counter[] {
  if (ALU_WAIT.test(name)) return ALU_FIELDS.map(([counter]) => counter);
  if (name === 's_waitcnt') return [Counter.load, Counter.export, Counter.lds];
  return name.split('_').flatMap((part) => NAMED.get(part) ?? []);
}

const capped = (limits: number[], subtarget: GcnSubtarget): Limits =>
  limits.map((limit, counter) => (limit < capacityOf(counter, subtarget) ? limit : Infinity));

/** What a wait of this name waits for, given its operand as a number. */
export function decodeWait(name: string, value: number, subtarget: GcnSubtarget): Limits {
  const { generation } = subtarget;
  const limits = noLimits();
  const field = (shift: number, bits: number): number => (value >> shift) & ((1 << bits) - 1);
  const [first, second] = countersOf(name);
  if (name === 's_wait_idle' || (name === 's_waitcnt' && generation >= 12)) limits.fill(0);
  else if (ALU_WAIT.test(name)) for (const [counter, shift, bits] of ALU_FIELDS) limits[counter] = field(shift, bits);
  else if (name === 's_waitcnt') {
    const isNew = generation >= 11;
    limits[Counter.load] = isNew ? field(10, 6) : field(0, 4) | (generation >= 9 ? field(14, 2) << 4 : 0);
    limits[Counter.lds] = isNew ? field(4, 6) : field(8, generation >= 10 ? 6 : 4);
    limits[Counter.export] = isNew ? field(0, 3) : field(4, 3);
  } else if (second !== undefined) [limits[first], limits[second]] = [field(8, 6), field(0, 6)];
  else if (first !== undefined) limits[first] = value;
  return capped(limits, subtarget);
}

/** What a wait with these operands waits for; undefined if they cannot be read. */
export function readWait(name: string, operands: string, subtarget: GcnSubtarget): Limits | undefined {
  if (countersOf(name).length === 0) return decodeWait(name, 0, subtarget);
  if (!operands.includes('(')) {
    const parts = operands.split(',').map((part) => part.trim());
    const value = Number(parts.at(-1) || Number.NaN);
    if (!Number.isInteger(value)) return undefined;
    // The count of `s_waitcnt_vmcnt s0, 1` is added to a register, whose value is not known.
    return parts.length > 1 && parts[0] !== 'null' ? noLimits() : decodeWait(name, value, subtarget);
  }
  const limits = noLimits();
  const rest = operands.replace(/(\w+?)(?:_sat)?\s*\(\s*(\d+|0x[\da-f]+)\s*\)/g, (all, field: string, limit) => {
    const counter = NAMED.get(field);
    if (counter !== undefined) limits[counter] = Number(limit);
    return counter !== undefined || field.startsWith('depctr_') ? '' : all;
  });
  if (/[^\s,&]/.test(rest)) return undefined;
  return name === 's_waitcnt' && subtarget.generation >= 12
    ? decodeWait(name, 0, subtarget)
    : capped(limits, subtarget);
}

/** The name of the wait for one counter. */
export function waitFor(counter: Counter, { generation }: GcnSubtarget): string {
  if (counter >= ACCESS_COUNTERS) return generation >= 12 ? 's_wait_alu' : 's_waitcnt_depctr';
  if (generation < 12) return counter === Counter.store ? 's_waitcnt_vscnt' : 's_waitcnt';
  return `s_wait_${['load', 'store', 'ds', 'km', 'sample', 'bvh', 'exp'][counter]}cnt`;
}

/** A wait of this name with these limits, as LLVM prints it. Undefined if it would wait for nothing. */
export function printWait(name: string, limits: Limits, subtarget: GcnSubtarget): string | undefined {
  const held = countersOf(name);
  const limited = held.filter((counter) => limits[counter] < Infinity);
  if (limited.length === 0) return undefined;
  const list = (nameOf: (counter: Counter) => string): string =>
    `${name} ${limited.map((counter) => `${nameOf(counter)}(${limits[counter]})`).join(' ')}`;
  if (ALU_WAIT.test(name)) return list((counter) => `depctr_${Counter[counter]}`);
  if (name === 's_waitcnt') return list((counter) => ['vmcnt', 'expcnt', 'lgkmcnt'][held.indexOf(counter)]);
  const value = held.reduce((bits, it) => (bits << 8) | Math.min(limits[it], capacityOf(it, subtarget)), 0);
  return `${name} ${name.startsWith('s_waitcnt_') ? 'null, ' : ''}0x${value.toString(16)}`;
}
