import type { FinalFigures } from '@ms/report/internal';
import { causeOf, warn } from '../errors.js';
import { installedLlvm, isIr, targetOverrides } from '../input.js';
import type { SchedulingFlags } from '../options.js';

/**
 * By function, what a whole compile ends with: llc's own, and ours too if the flags change the schedule. MIR gets none,
 * since its text lacks state that the rest of a compile needs.
 */
export async function finalFigures(path: string, flags: SchedulingFlags): Promise<Map<string, FinalFigures[]>> {
  const figures = new Map<string, FinalFigures[]>();
  if (!isIr(path)) return figures;
  const [{ compile }, { bridgeScheduler }] = await Promise.all([
    import('@ms/llvm'),
    import('../compile/bridge-scheduler.js'),
  ]);
  const { strategy, mutation, set, direction, model, aliasAnalysis } = flags;
  const isOurs = [strategy, mutation, set, direction, model].some((flag) => flag !== undefined) || !aliasAnalysis;
  for (const scheduler of isOurs ? ['llc', 'ms'] : ['llc']) {
    try {
      const bridge = scheduler === 'ms' ? await bridgeScheduler(flags, path) : {};
      const { functions } = await compile(await installedLlvm(), path, { ...targetOverrides(flags), ...bridge });
      for (const { name, waves, vgprs, sgprs, spills } of functions) {
        figures.set(name, [...(figures.get(name) ?? []), { scheduler, waves, vgprs, sgprs, spills }]);
      }
    } catch (error) {
      warn(`no final figures from ${scheduler}: ${causeOf(error)}`);
    }
  }
  return figures;
}
