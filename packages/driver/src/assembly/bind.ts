// Assembly for the commands that schedule.
import { checkAssembly, readAssembly } from '@ms/assembly';
import { bindAssembly } from '@ms/search';
import { optionsFor } from '@ms/search/internal';
import { timeAssembly } from '@ms/timing';
import { UsageError } from '../errors.js';
import { type Options, timingOf } from '../options.js';
import { warn } from '../warnings.js';
import { readEditable } from './editable.js';

export async function openAssembly<Given extends Options>(path: string, options: Given, isWritten: boolean) {
  if (options.postRa === false) throw new UsageError(`${path} is final code, which is past register allocation`);
  const { text, reading, launched, encoding } = await readEditable(path, options, isWritten);
  const { module, warnings, print } = await bindAssembly(text, reading);
  const input = readAssembly(text, reading);
  const [unsafe] = checkAssembly(input, reading).problems;
  if (unsafe) warn(`${reading.file}:${unsafe.line}: the input is unsafe, and is taken as repaired: ${unsafe.message}`);
  warnings.forEach(warn);
  function timings() {
    const present = readAssembly(print(), reading);
    const timed = timeAssembly(present, optionsFor(present, input, { ...reading, ...timingOf(launched) }));
    const entries = timed.functions.map(({ name, loops, ...timing }) => {
      const [now, then] = [present, input].map(({ functions }) => functions.find((fn) => fn.name === name)?.blocks);
      const lineOf = (line: number): number => then?.[now?.findIndex((it) => it.line === line) ?? -1]?.line ?? line;
      const placed = loops.map((loop) => ({ ...loop, line: lineOf(loop.line) }));
      return [name, { ...timing, name, loops: placed, warnings: timed.warnings }] as const;
    });
    return new Map(entries);
  }
  return {
    request: { ...options, ...launched, file: path, postRa: true },
    module,
    assembly: { print: () => Buffer.from(print(), encoding), timings },
  };
}
