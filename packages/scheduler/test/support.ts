import { parseMir, printMir } from '@ms/mir';
import { loadTarget } from '@ms/targets';
import { prefer, schedule } from '../src/index.js';

export const gfx900 = await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx900' });

/** A function whose body starts on line 1 of `body` and line 5 of the file. */
export const mirOf = (body) => `---\nname: f\ntracksRegLiveness: true\nbody: |${body.replace(/^(?=.)/gm, '  ')}\n...\n`;

export const strategyOf = (fields) => ({ apiVersion: 1, name: 'test', ...fields });

/** From either end, takes the node that turns the region upside down. */
export const reversing = strategyOf({
  heuristics: [prefer('reverse', ({ node, zone }) => (zone.isTop ? node : -node))],
});

/** The instructions of the scheduled function, each trimmed. */
export function scheduled(body, strategy, options = {}, target = gfx900) {
  const module = parseMir(mirOf(body), { file: 'f.mir' });
  schedule(module.functions[0], target, strategy, options);
  return printMir(module)
    .split('\n')
    .filter((line) => /^ {4}(?!liveins|successors)/.test(line))
    .map((line) => line.trim());
}
