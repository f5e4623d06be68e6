import type { Assembly, Excess } from '@ms/assembly';
import type { AssemblyFunction } from '@ms/assembly/internal';
import { noLimits, readWait } from '@ms/assembly/internal';
import { residency } from '@ms/regpressure';
import { hardwareOf } from '../hardware.js';
import { machineOf } from '../machine.js';
import type { Op } from '../program.js';
import { FunctionTimer } from '../time.js';
import { decoded, programOf } from './ops.js';

/** By line: by how much the stall of a wave that is alone shrinks there when all these waits are shortened. */
function stallsSaved(fn: AssemblyFunction, waits: readonly Excess[]): Map<number, number> {
  const { subtarget } = fn;
  const machine = machineOf(subtarget, residency({ subtarget }), { waves: 1 });
  const program = programOf(fn, decoded(fn, ''), machine);
  const byLine = new Map(waits.map((each) => [each.line, each]));
  const shortened = (op: Op): Op => {
    if (op.limits === undefined || !byLine.has(op.line)) return op;
    const [name, ...operands] = byLine.get(op.line)?.enough?.split(' ') ?? [];
    return { ...op, limits: name ? readWait(name, operands.join(' '), subtarget) : noLimits() };
  };
  const blocks = program.blocks.map((block) => ({ ...block, ops: block.ops.map(shortened) }));
  const before = new FunctionTimer(program, machine, { trips: 1 }).stallsAt(new Set(byLine.keys()));
  const stalled = waits.filter(({ line, enough }) => enough !== undefined && before.has(line)).map(({ line }) => line);
  const after = new FunctionTimer({ ...program, blocks }, machine, { trips: 1 }).stallsAt(new Set(stalled));
  return new Map([...before].map(([line, clocks]) => [line, Math.max(0, clocks - (after.get(line) ?? 0))]));
}

/**
 * Estimates what each wait that is longer than needed costs its wave, each time: the issue slots that would go, and by
 * how much the stall there would shrink. Other waves may fill that time, and a later wait may take some of it over.
 */
export function withClocks(assembly: Assembly, excess: readonly Excess[]): (Excess & { readonly clocks: number })[] {
  return assembly.functions.flatMap((fn) => {
    const own = excess.filter((each) => each.function === fn.name);
    const waits = own.filter(({ text }) => !text.startsWith('s_nop'));
    const saved = waits.length > 0 ? stallsSaved(fn, waits) : undefined;
    const { issueClocks } = hardwareOf(fn.subtarget);
    return own.map((each) => ({
      ...each,
      clocks: Math.round((saved?.get(each.line) ?? 0) + each.waitStates * issueClocks),
    }));
  });
}
