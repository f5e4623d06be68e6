import type { BridgeOptions, Phase, Scheduler } from '@ms/llvm';
import { phaseOf } from '../input.js';
import type { SchedulingFlags } from '../options.js';
import { scheduleFile } from '../schedule-file.js';
import { loadScheduler } from '../scheduling.js';

/** What decides the schedules of a compile. Plain data, so that it can go to a process that clang starts. */
export interface BridgeFlags extends SchedulingFlags {
  readonly postRaStrategy?: string;
  readonly verify?: boolean;
}

/** The phases that the flags take over, and their scheduler. `file` names the input in messages. */
export async function bridgeScheduler(
  flags: BridgeFlags,
  file: string,
): Promise<BridgeOptions & { readonly schedule: Scheduler }> {
  const { postRaStrategy, seed, aliasAnalysis, verify } = flags;
  const byPhase = new Map<Phase, BridgeFlags>([[phaseOf(flags), flags]]);
  if (postRaStrategy) byPhase.set('post-ra', { postRa: true, strategy: postRaStrategy, seed, aliasAnalysis, verify });
  // A wrong strategy is reported before anything is compiled.
  for (const phaseFlags of byPhase.values()) await loadScheduler(phaseFlags);
  return {
    phases: [...byPhase.keys()],
    // The search predicts the allocator from the order alone.
    renumber: flags.strategy === 'search',
    schedule: (text, phase) =>
      scheduleFile({ input: { file: `${file} (as ${phase} MIR)`, text }, flags: byPhase.get(phase) ?? flags }),
  };
}
