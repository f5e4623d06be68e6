import { parseMir, printMir } from '@ms/mir';
import { checkSchedule, measure, type Phase, schedule } from '@ms/scheduler';
import { search } from '@ms/search';
import { builtinStrategy } from '@ms/strategies';
import { loadTarget, type Target, targetOptionsOf } from '@ms/targets';

const targets = new Map<string, Promise<Target>>();

/** Schedules, measures and checks each function of a text, as the commands do. Gives what the checker objects to. */
export async function problemsAfter(text: string, strategy: string, phase: Phase = 'pre-ra'): Promise<string[]> {
  const read = (source: string) => parseMir(source, { file: 'f.mir' });
  const module = read(text);
  const used: Target[] = [];
  for (const fn of module.functions) {
    const options = targetOptionsOf(fn, {}, text);
    const key = JSON.stringify(options);
    if (!targets.has(key)) targets.set(key, loadTarget(options));
    const target = (await targets.get(key)) as Target;
    used.push(target);
    if (strategy === 'search') schedule(fn, target, search(), { phase, settings: { effort: 0.1 } });
    else schedule(fn, target, builtinStrategy(strategy, { fn, target, phase }), { phase });
    measure(fn, target, { phase });
  }
  const after = read(printMir(module)).functions;
  return read(text).functions.flatMap((fn, i) => checkSchedule(fn, after[i], used[i]).map(({ message }) => message));
}
