// Seeded damage to the waits of compiled code.

import { createHash } from 'node:crypto';

import { type Counter, capacityOf, countersOf, printWait, readWait } from '@ms/assembly/internal';
import { gcnSubtarget } from '@ms/machine-model';

/** One wait loosened or removed, or one `s_nop` shortened. */
export interface Damage {
  readonly line: number;
  /** How many of the compiler's waits and no-ops follow it. */
  readonly fromEnd: number;
  readonly was: string;
  /** Empty where the instruction is gone. */
  readonly is: string;
  readonly text: string;
}

const SITE = /^\s*(s_wait(?:cnt|_(?!event))\w*|s_nop|v_nop)\b\s*([^;]*)/;

/** The indices of the lines that can be damaged. The author's own, in inline assembly, are not the compiler's to mend. */
export function sitesOf(lines: readonly string[]): number[] {
  let isInline = false;
  return lines.flatMap((line, at) => {
    if (line.includes(';;#ASM')) isInline = line.includes('START');
    return !isInline && SITE.test(line) ? [at] : [];
  });
}

/** `pick(n)` chooses among n. Half of the damage is as small as can be. */
export function damage(text: string, cpu: string, pick: (count: number) => number): Damage | undefined {
  const lines = text.split('\n');
  const sites = sitesOf(lines);
  if (sites.length === 0) return undefined;
  const site = pick(sites.length);
  const [all, name, operands] = SITE.exec(lines[sites[site]]) as RegExpExecArray;
  const subtarget = gcnSubtarget(cpu);
  let is = '';
  if (name === 's_nop' && Number(operands) > 0 && pick(4) > 0) is = `s_nop ${Number(operands) - 1}`;
  else if (name.startsWith('s_wait') && pick(2) > 0) {
    const limits = [...(readWait(name, operands.trim(), subtarget) ?? [])];
    const limited: Counter[] = countersOf(name).filter((counter) => limits[counter] < Infinity);
    const counter = limited[pick(limited.length)];
    limits[counter] = limits[counter] + 1 < capacityOf(counter, subtarget) ? limits[counter] + 1 : Infinity;
    is = printWait(name, limits, subtarget) ?? '';
  }
  return {
    line: sites[site] + 1,
    fromEnd: sites.length - 1 - site,
    was: all.trim(),
    is,
    text: lines.with(sites[site], `\t${is}`).join('\n'),
  };
}

/** Whole numbers below a limit: the same ones for the same seed. */
export function pickerOf(seed: string): (limit: number) => number {
  let drawn = 0;
  return (limit) => createHash('md5').update(`${seed} ${drawn++}`).digest().readUInt32LE() % limit;
}
