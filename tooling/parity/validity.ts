import { parseMir } from '@ms/mir';
import { checkSchedule } from '@ms/scheduler';
import { verifierFailure } from './llc-cache.js';
import { type Processor, scheduleOurs, targetOf } from './ours.js';
import { type Comparison, firstLine, share } from './survey.js';

/** The first thing that `ms check` has against a schedule. */
export async function checkFailure(before: string, after: string, processor: Processor): Promise<string | undefined> {
  const scheduled = parseMir(after).functions;
  for (const [index, fn] of parseMir(before).functions.entries()) {
    const [problem] = checkSchedule(fn, scheduled[index], await targetOf(fn, processor));
    if (problem) return `line ${problem.line}: ${problem.message}`;
  }
  return undefined;
}

/** Our output before `ms check` and, with `verifier`, before LLVM's verifier. */
export function validity({ verifier = true }): Comparison<{ outputs: number; checked: number; verified: number }> {
  return {
    headings: ['Pass ms check', ...(verifier ? ["Pass LLVM's verifier"] : [])],
    async compare({ kernel, setting }, input) {
      try {
        const output = await scheduleOurs(input, kernel, setting);
        const illegal = await checkFailure(input, output, kernel);
        const invalid = verifier ? await verifierFailure(kernel, setting.phase, output) : undefined;
        return {
          counts: { outputs: 1, checked: illegal ? 0 : 1, verified: invalid ? 0 : 1 },
          finding: illegal ? `ms check: ${illegal}` : invalid?.replaceAll('\n', '\n    '),
        };
      } catch (error) {
        return { counts: { outputs: 1, checked: 0, verified: 0 }, finding: `we fail: ${firstLine(error)}` };
      }
    },
    cells: (total) => [
      share(total.checked, total.outputs),
      ...(verifier ? [share(total.verified, total.outputs)] : []),
    ],
  };
}
