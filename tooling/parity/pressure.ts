import { parseMir } from '@ms/mir';
import { type GcnPressure, type GcnTracker, Liveness, pressureProfile } from '@ms/regpressure';
import { bindFunction } from '@ms/targets';
import { pressureOf } from './llc-cache.js';
import { targetOf } from './ours.js';
import { type Comparison, firstLine, share } from './survey.js';

/** The printer counts the larger of the two vector files, also where they are one. */
function printed(pressure: GcnPressure): string {
  return `${pressure.sgprs} ${Math.max(pressure.vgprs, pressure.agprs)}`;
}

/** Our SGPR and VGPR counts before and at every instruction, against those of `amdgpu-print-rp`. */
export function pressure(tracker: GcnTracker): Comparison<{ instructions: number; same: number }> {
  return {
    headings: [`Equal, ${tracker}`],
    ask: ({ kernel }) => pressureOf(kernel, tracker === 'downward'),
    async compare({ kernel }, input, answer) {
      const theirs = [...answer.matchAll(/^ {4}(\d+) +(\d+) *\n {4}(\d+) +(\d+) +\S/gm)].map(
        ([, sgprs, vgprs, sgprsAt, vgprsAt]) => `${sgprs} ${vgprs} before, ${sgprsAt} ${vgprsAt} at it`,
      );
      const counts = { instructions: theirs.length, same: 0 };
      let finding: string | undefined;
      let index = 0;
      try {
        for (const fn of parseMir(input).functions) {
          const liveness = new Liveness(bindFunction(fn, await targetOf(fn, kernel)));
          for (const block of liveness.code.blocks) {
            const instrs = block.instrs.filter((instr) => !instr.isDebug);
            for (const [i, { before, at }] of pressureProfile(
              liveness,
              instrs,
              liveness.liveOut(block),
              tracker,
            ).entries()) {
              const [mine, their] = [`${printed(before)} before, ${printed(at)} at it`, theirs[index++]];
              if (mine === their) counts.same++;
              else finding ??= `${instrs[i].opcode} (line ${instrs[i].mir.line}): ours ${mine}; llc ${their}`;
            }
          }
        }
        if (index !== theirs.length) finding ??= `we count ${index} instructions, llc ${theirs.length}`;
      } catch (error) {
        finding = `we fail: ${firstLine(error)}`;
      }
      return { counts, finding };
    },
    cells: (total) => [share(total.same, total.instructions)],
  };
}
