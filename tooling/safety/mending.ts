// Asks llc whether its own passes would mend a damage, by making the same one in the kernel's last MIR.
import { execFileSync } from 'node:child_process';
import { decodeWait, readWait } from '@ms/assembly/internal';
import { gcnSubtarget } from '@ms/machine-model';
import type { LaunchedKernel } from '../corpus/launches.js';
import type { Damage } from './damages.js';
import { llcFlagsOf } from './outputs.js';

const SITE = /^ +(S_WAIT(CNT|_(?!EVENT))\w*|S_NOP|V_NOP_e32)\b.*/;
const PASSES = 'si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards';

const llc = (kernel: LaunchedKernel, flags: readonly string[], input?: string): string =>
  execFileSync('llc-22', [...llcFlagsOf(kernel), ...flags, '-o', '-'], {
    input,
    encoding: 'utf8',
    timeout: 300_000,
    maxBuffer: 1 << 28,
    stdio: 'pipe',
  });

const waitsOf = (mir: string): string[] =>
  mir.split('\n').flatMap((line) => (SITE.test(line) ? line.trim().replace(/,? debug-location.*/, '') : []));

/** The waits that the passes add and take away, in no order. */
function changesIn(kernel: LaunchedKernel, mir: string): string {
  const counts = new Map<string, number>();
  const add = (wait: string, amount: number): unknown => counts.set(wait, (counts.get(wait) ?? 0) + amount);
  for (const wait of waitsOf(mir)) add(wait, -1);
  for (const wait of waitsOf(llc(kernel, ['-x=mir', '-disable-verify', `-run-pass=${PASSES}`], mir))) add(wait, 1);
  return JSON.stringify([...counts].filter(([, count]) => count !== 0).sort());
}

function immediateOf(text: string, cpu: string): number {
  const [name, ...operands] = text.split(' ');
  if (!text.includes('(')) return Number(operands.at(-1));
  const subtarget = gcnSubtarget(cpu);
  const wanted = String(readWait(name, operands.join(' '), subtarget));
  let value = 0xffff;
  while (value > 0 && String(decodeWait(name, value, subtarget)) !== wanted) value--;
  return value;
}

export function menderOf(kernel: LaunchedKernel): (damage: Damage) => boolean {
  let whole: { readonly lines: string[]; readonly changes: string } | undefined;
  return ({ fromEnd, is }) => {
    if (whole === undefined) {
      // Two things that llc prints and does not load.
      const mir = llc(kernel, ['-stop-after=branch-relaxation', kernel.file])
        .replace(/(implicit(?:-def)? (?:\w+ )*)\$vcc_lo/g, '$1$vcc')
        .replace(/^ +scavengeFI:.*\n/gm, '');
      whole = { lines: mir.split('\n'), changes: changesIn(kernel, mir) };
    }
    const { lines, changes } = whole;
    const at = lines.flatMap((line, index) => (SITE.test(line) ? [index] : [])).at(-1 - fromEnd);
    // What a later pass added, for preloaded arguments, is not in this MIR.
    if (at === undefined) return false;
    const line = is
      ? lines[at].replace(/(?<= )(-?\d+|\.\w+)(?=(, debug-location.*)?$)/, String(immediateOf(is, kernel.cpu)))
      : '';
    return changesIn(kernel, lines.with(at, line).join('\n')) !== changes;
  };
}
