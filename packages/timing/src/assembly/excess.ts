import type { Assembly, AssemblyFunction, Excess, Statement } from '@ms/assembly';
import { hardwareOf } from '../hardware.js';
import { timeAssembly } from './index.js';

/** By line: the clocks for which a wave that is alone stalls there, each time that it passes. */
function stallsOf(assembly: Assembly, fn: AssemblyFunction): Map<number, number> {
  const options = { waves: 1, trips: 1, isSafe: true, keepsEveryWait: true };
  const [timing] = timeAssembly({ ...assembly, functions: [fn] }, options).functions;
  // Inner loops come last, and theirs is the figure that holds.
  const waits = [timing, ...timing.loops].flatMap((each) => each.waits ?? []);
  return new Map(waits.map(({ line, clocks }) => [line, clocks]));
}

function shortened(fn: AssemblyFunction, excess: readonly Excess[]): AssemblyFunction {
  const byPlace = new Map(excess.map(({ line, text, enough = 's_nop 0' }) => [`${line} ${text}`, enough]));
  const replace = (statement: Statement): Statement => {
    const [mnemonic, ...operands] =
      byPlace.get(`${statement.line} ${statement.mnemonic} ${statement.operands}`)?.split(' ') ?? [];
    return mnemonic ? { ...statement, mnemonic, operands: operands.join(' ') } : statement;
  };
  return { ...fn, blocks: fn.blocks.map((block) => ({ ...block, statements: block.statements.map(replace) })) };
}

/**
 * Estimates what each wait that is longer than needed costs its wave, each time: the issue slots that would go, and by
 * how much the stall there would shrink. Other waves may fill that time, and a later wait may take some of it over.
 */
export function withClocks(assembly: Assembly, excess: readonly Excess[]): (Excess & { readonly clocks: number })[] {
  return assembly.functions.flatMap((fn) => {
    const own = excess.filter((each) => each.function === fn.name);
    const isWait = ({ text }: Excess): boolean => !text.startsWith('s_nop');
    const [before, after] = own.some(isWait) ? [fn, shortened(fn, own)].map((it) => stallsOf(assembly, it)) : [];
    const { issueClocks } = hardwareOf(fn.subtarget);
    return own.map((each) => {
      const slot = each.enough === undefined ? issueClocks : 0;
      const stall = isWait(each) ? (before.get(each.line) ?? 0) - (after.get(each.line) ?? 0) + slot : 0;
      return { ...each, clocks: Math.round(Math.max(0, stall) + each.waitStates * issueClocks) };
    });
  });
}
