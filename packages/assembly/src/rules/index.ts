import type { GcnSubtarget } from '@ms/machine-model';
import { matrixRows } from './matrix.js';
import { rdnaRules } from './rdna.js';
import { replayRule } from './replay.js';
import type { Rule } from './rule.js';
import { staleSgprRules } from './stale-sgprs.js';
import { gfx9Rows, type WaitStateRow, waitStateRule } from './wait-states.js';
import { waitRules } from './waits.js';

/** What the rules depend on beside the processor. */
export interface Setting {
  /** XNACK is on, or the code must run with it too. */
  readonly mayReplay: boolean;
  /** What the function calls waits for all accesses, as compiled functions do. */
  readonly callsDrain: boolean;
  readonly hasParameters: boolean;
}

/** gfx9 to gfx12. gfx1250 has other counters and hazards. */
export const hasRules = ({ generation, features }: GcnSubtarget): boolean =>
  generation >= 9 && generation <= 12 && !features.has('gfx1250-insts');

/** The hazards that a number of instructions covers. Older processors get gfx9's, and later ones have none. */
export const waitStateRows = (subtarget: GcnSubtarget): WaitStateRow[] =>
  subtarget.generation >= 10 ? [] : [...gfx9Rows(subtarget), ...matrixRows(subtarget)];

/** The table of one processor. */
export function rulesOf(subtarget: GcnSubtarget, { mayReplay, callsDrain, hasParameters }: Setting): Rule[] {
  return [
    ...waitRules(subtarget, mayReplay, callsDrain),
    ...waitStateRows(subtarget).map(waitStateRule),
    ...(mayReplay ? [replayRule(subtarget)] : []),
    ...(subtarget.generation >= 10 ? [...rdnaRules(subtarget, hasParameters), ...staleSgprRules(subtarget)] : []),
  ];
}
