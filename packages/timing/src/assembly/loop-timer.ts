// Times other orders of a function's loops without going through text, for a search that tries thousands.
import type { Assembly } from '@ms/assembly';
import type { Statement } from '@ms/assembly/internal';
import { Decoder, type Instruction } from '@ms/assembly/internal';
import { Bodies, type Variation } from '../bodies.js';
import type { Loop } from '../loops.js';
import type { Op } from '../program.js';
import type { Shape } from '../shape.js';
import type { FunctionTiming } from '../timings.js';
import { type AssemblyOptions, timeWith } from './index.js';
import { OpReader } from './ops.js';

export interface LoopTimer {
  readonly timing: FunctionTiming;
  /** As `timing` lists them. A loop with several entries starts with a block that the code does not have. */
  readonly loops: readonly Loop[];
  /** Whether half of a workgroup runs another loop meanwhile, or this one a barrier behind. */
  isPingPong(loop: Loop): boolean;
  /** One iteration, if some blocks had these instructions. Their vector registers do not matter, as on gfx9. */
  clocks(loop: Loop, blocks: ReadonlyMap<number, readonly Instruction[]>, variation: Variation): number;
}

/** Of the first function. */
export function loopTimer(assembly: Assembly, given: AssemblyOptions): LoopTimer {
  return timeWith(assembly, given, (fn, { timing, timer: { shape }, machine, options }): LoopTimer => {
    const reader = new OpReader(machine, new Decoder(fn.subtarget, given.file ?? '<assembly>'));
    const known = new WeakMap<Statement, Op>();
    const opOf = (instruction: Instruction): Op =>
      known.get(instruction.statement) ??
      (known.set(instruction.statement, reader.read(instruction)).get(instruction.statement) as Op);
    return {
      timing,
      loops: shape.nest.loops,
      isPingPong: (loop) => shape.staggered.has(loop.header) || shape.partners.has(loop),
      clocks(loop, changed, variation) {
        const blocks = [...shape.program.blocks];
        for (const [at, instructions] of changed) blocks[at] = { ...blocks[at], ops: instructions.map(opOf) };
        const other: Shape = Object.create(shape, { program: { value: { ...shape.program, blocks } } });
        return new Bodies(other, machine, options, variation).of(loop).clocks;
      },
    };
  }).functions[0];
}
