import { gcnSubtarget } from '@ms/machine-model';
import type { Figures, Goal, Recipe, TunedFunction, TuneProgress } from '@ms/search';
import { formatTable } from '../table.js';
import { isOurs, type Subject } from './build.js';

const schedulerOf = (recipe: Recipe): string => (isOurs(recipe) ? 'search' : `llc:${recipe.llvmScheduler}`);

/** For `--json`. */
export function summarize(
  goal: Goal,
  { functions, candidates, failures }: TuneProgress,
  isInterrupted: boolean,
): unknown {
  return {
    version: 1,
    goal,
    candidates,
    failures,
    interrupted: isInterrupted,
    functions: functions.map(({ name, plain, best }) => ({
      name,
      scheduler: schedulerOf(best.recipe),
      llc: plain,
      ms: best.figures,
    })),
  };
}

/** One line on the candidates so far, and on the first kernel's best. */
export function formatProgress({ functions, candidates, failures }: TuneProgress): string {
  const { name, best } = functions.find(({ plain }) => plain.waves !== undefined) ?? functions[0];
  const { waves = '-', spills, cycles } = best.figures;
  const failed = failures.length > 0 ? ` (${failures.length} dropped)` : '';
  return `${candidates} compiled${failed}; best for ${name}: ${waves} waves, ${spills} spills, ${cycles} cycles`;
}

function verdict(wanted: number, { llc }: Subject, { name, best }: TunedFunction): string {
  const { waves, vgprs, sgprs, spills } = best.figures;
  if (waves === undefined) return '';
  if (waves >= wanted && spills === 0) return `${name}: reached ${wanted} waves without spills.\n`;
  const subtarget = gcnSubtarget(llc.cpu, llc.features, llc.triple);
  const obstacles = [
    spills > 0 && `${spills} spills remain`,
    wanted > subtarget.maxWaves && `${llc.cpu} holds at most ${subtarget.maxWaves}`,
    wanted <= subtarget.maxWaves &&
      subtarget.wavesWithVgprs(vgprs) < wanted &&
      `${wanted} need ${vgprs - subtarget.maxVgprs(wanted)} VGPRs fewer`,
    wanted <= subtarget.maxWaves && subtarget.wavesWithSgprs(sgprs) < wanted && `${sgprs} SGPRs are too many`,
  ].filter(Boolean);
  const reason = obstacles.join(', and ') || "registers are not the limit; 'ms stats' says what is";
  return `${name}: asked for ${wanted} waves without spills, and reached ${waves}: ${reason}.\n`;
}

/** The before-and-after table. */
export function formatSummary(goal: Goal, subject: Subject, { functions, candidates, failures }: TuneProgress): string {
  const row = (name: string, who: string, { vgprs, sgprs, spills, waves, cycles, measured }: Figures) => [
    ...[name, who, vgprs, sgprs, spills, waves ?? '-', cycles],
    ...(measured === undefined ? [] : [Number(measured.toPrecision(6))]),
  ];
  const heading = ['function', 'scheduler', 'VGPRs', 'SGPRs', 'spills', 'waves', 'cycles'];
  const rows = functions.flatMap(({ name, plain, best }) => [
    row(name, 'llc', plain),
    row(name, schedulerOf(best.recipe), best.figures),
  ]);
  return [
    formatTable([goal === 'measured' ? [...heading, 'measured'] : heading, ...rows], 2),
    ...(typeof goal === 'object' ? functions.map((fn) => verdict(goal.waves, subject, fn)) : []),
    `Candidates: ${candidates}, of which ${failures.length} failed. Cycles are llvm-mca's estimate, not a GPU timing.\n`,
    ...failures.map((failure) => `  dropped: ${failure.split('\n')[0]}\n`),
  ].join('');
}
