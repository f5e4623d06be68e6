// The final code that an explanation or a report shows beside a schedule.
import type { Trace } from '@ms/report';
import { type BuildJob, type Built, build } from '../build/build.js';
import { PLAIN, strategyPlan } from '../build/plan.js';
import { causeOf } from '../errors.js';
import { type IrRequest, isIrRequest, type Request } from '../input/request.js';
import { withStrategy } from '../options.js';
import { tell, warn } from '../warnings.js';

/** A whole compile under the scheduler that is named. */
export type FinalCompile = Built & { readonly scheduler: string };

/**
 * Ours if the request or a refused move changes the schedule, then each of `against`, and llc's own. One that fails is
 * left out, with a warning. MIR gets none, since its text lacks state that the rest of a compile needs.
 */
export async function finalCompiles(
  request: Request,
  traces: readonly Trace[],
  { against = [], figures }: { readonly against?: readonly string[] } & Pick<BuildJob, 'figures'> = {},
): Promise<FinalCompile[]> {
  if (!isIrRequest(request)) return [];
  const { strategy, mutation, set, direction, model, aliasAnalysis } = request;
  const isOurs =
    [strategy, mutation, set, direction, model].some((option) => option !== undefined) ||
    aliasAnalysis === false ||
    traces.some(({ refusedMoves }) => refusedMoves.length > 0);
  const own: [string, IrRequest] = [isOurs ? 'ms' : 'llc', request];
  const others = against.map((name): [string, IrRequest] => [name, withStrategy(request, name)]);
  const compiles: FinalCompile[] = [];
  for (const [scheduler, its] of [own, ...others, ...(isOurs ? [['llc', request] as const] : [])]) {
    try {
      const built = await build({ request: its, plan: scheduler === 'llc' ? PLAIN : strategyPlan(its), figures });
      if (compiles.length === 0) built.remarks.filter(({ level }) => level !== 'llc').forEach(tell);
      compiles.push({ scheduler, ...built });
    } catch (error) {
      warn(`no final figures from ${scheduler}: ${causeOf(error)}`);
    }
  }
  return compiles;
}
