import type { MirModule } from '@ms/mir';
import { checkSchedule } from '@ms/scheduler';
import { InputError } from '../errors.js';
import { checkHeap } from '../input/heap.js';
import { targetOf } from '../input/target.js';
import type { Options } from '../options.js';

const PROBLEMS_SHOWN = 20;

/** Throws, naming each problem, unless `after` is a legal schedule of `before`. */
export async function assertLegal(before: MirModule, after: MirModule, given: Options): Promise<void> {
  const [beforeFile, afterFile] = [before, after].map((module) => module.functions[0].file);
  for (const fn of before.functions) checkHeap('check', [fn]);
  checkHeap('compare', before.functions);
  const unmatched = new Map(after.functions.map((fn) => [fn.name, fn]));
  const problems: string[] = [];
  for (const fn of before.functions) {
    const scheduled = unmatched.get(fn.name);
    unmatched.delete(fn.name);
    const found = scheduled
      ? checkSchedule(fn, scheduled, await targetOf(fn, given), { aliasAnalysis: given.aliasAnalysis })
      : [{ ...fn, message: `function '${fn.name}' is missing from ${afterFile}` }];
    for (const { file, line, message } of found) problems.push(`${file}:${line}: ${message}`);
  }
  for (const fn of unmatched.values())
    problems.push(`${fn.file}:${fn.line}: function '${fn.name}' is not in ${beforeFile}`);
  if (problems.length === 0) return;
  const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
  const heading = `${afterFile} is not a legal schedule of ${beforeFile}`;
  throw new InputError([heading, ...problems.slice(0, PROBLEMS_SHOWN), ...more].join('\n'));
}
