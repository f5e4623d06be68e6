import { readModule } from '@ms/driver/internal/input/mir';
import { requestFor } from '@ms/driver/internal/input/request';
import { targetOf } from '@ms/driver/internal/input/target';
import type { Options } from '@ms/driver/internal/options';
import { bindFunction } from '@ms/targets';
import { formatJson, writeOutput } from '../output.js';
import { formatTable } from '../table.js';

interface Untimed {
  readonly opcode: string;
  readonly model: string;
  /** What the scheduler takes it to be, in cycles. */
  readonly latency: number;
  /** The first instance. */
  readonly file: string;
  readonly line: number;
  count: number;
}

/** Lists the opcodes of the files that the model says nothing about. Those that become no code need no timing. */
export async function listUntimed(paths: readonly string[], flags: Options & { json?: boolean }): Promise<void> {
  const found = new Map<string, Untimed>();
  for (const file of paths) {
    const request = await requestFor(file, flags);
    for (const fn of (await readModule(request)).functions) {
      const target = await targetOf(fn, request);
      const { name: model } = target.model;
      const instrs = bindFunction(fn, target).instrs.flatMap((it) => (it.opcode === 'BUNDLE' ? it.bundled : [it]));
      for (const { opcode, schedClass, isTransient, isDebug, latency, mir } of instrs) {
        if (schedClass !== undefined || isTransient || isDebug) continue;
        const entry = found.get(`${model} ${opcode}`) ?? {
          opcode,
          model,
          latency,
          file: fn.file,
          line: mir.line,
          count: 0,
        };
        entry.count++;
        found.set(`${model} ${opcode}`, entry);
      }
    }
  }
  const untimed = [...found.values()].sort((a, b) => b.count - a.count);
  if (flags.json) return writeOutput('-', formatJson({ version: 1, untimed }));
  if (untimed.length === 0) return writeOutput('-', 'Every opcode has timing.\n');
  const rows = untimed.map((it) => [it.opcode, it.model, `${it.file}:${it.line}`, it.count, it.latency]);
  return writeOutput('-', formatTable([['opcode', 'model', 'first at', 'count', 'assumed latency'], ...rows], 3));
}
