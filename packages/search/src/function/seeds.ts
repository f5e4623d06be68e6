import { type Run, schedule } from '@ms/scheduler';
import { builtinStrategy } from '@ms/strategies';
import { isMfma, isWmma } from '@ms/targets';
import { fingerprint, type RecordedSchedule, replay } from '../saved/record.js';
import type { InstrRanks } from './region-search.js';

/** Those that differ most come first. */
const PRE_RA_BUILTINS = [
  'default',
  'gcn-iterative-minreg',
  'gcn-max-ilp',
  'gcn-max-memory-clause',
  'gcn-iterative-ilp',
  'gcn-iterative-max-occupancy-experimental',
];

const CPU_BUILTINS = ['default', 'ilpmin', 'list-burr'];

export const BUILTIN_COUNT = PRE_RA_BUILTINS.length;

/** The orders that a search starts from. */
export interface Seeds {
  /** One for each built-in strategy and each start, and last the input's. */
  readonly rankings: readonly InstrRanks[];
  /** The ids of the instructions that the default strategy rematerializes. */
  readonly rematerialized: readonly number[];
}

function rankingOf({ code }: Run): InstrRanks {
  const ranking = new Float64Array(code.instrs.length);
  let rank = 0;
  for (const block of code.blocks) for (const { id } of block.instrs) ranking[id] = rank++;
  return ranking;
}

/** Runs the built-in strategies on the function as it came in, and changes nothing. */
export function collectSeeds(run: Run, starts: readonly RecordedSchedule[]): Seeds {
  const { fn, target, usesAliasAnalysis: aliasAnalysis } = run.code;
  const { phase, timing } = run;
  const rankings: InstrRanks[] = [];
  const moved = new Set<number>();
  const hasMatrixWork = run.code.instrs.some((instr) => isMfma(instr) || isWmma(instr));
  const names = [...PRE_RA_BUILTINS.slice(0, Number(run.settings.builtins)), ...(hasMatrixWork ? ['interleave'] : [])];
  const builtins = (phase === 'post-ra' ? ['default'] : run.code.gcn ? names : CPU_BUILTINS).map((name) => ({
    ...builtinStrategy(name, { fn, target, phase }),
    ignoresWaits: false,
  }));
  for (const strategy of [...builtins, ...starts.filter((it) => it.fingerprint === fingerprint(fn)).map(replay)]) {
    schedule(fn, target, strategy, {
      phase,
      aliasAnalysis,
      timing,
      dryRun: true,
      observer: {
        // An instruction's second move takes it back.
        move: ({ id }) => rankings.length === 0 && !moved.delete(id) && moved.add(id),
        finish: (other) => rankings.push(rankingOf(other)),
      },
    });
  }
  return { rankings: [...rankings, rankingOf(run)], rematerialized: [...moved] };
}
