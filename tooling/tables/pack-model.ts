import type { ModelData } from '../../packages/machine-model/src/tables/format.js';
import type { Model, Opcode, Registers, Timing } from './answers.js';
import { ask, type Subtarget } from './ask.js';
import { Pool, packNumbers, packRecords } from './pack.js';
import type { Operands, VariantProbe } from './targets.js';

function packTiming({ microOps, beginsGroup, endsGroup, writes, readAdvances, resources }: Timing): string {
  return [[microOps, +beginsGroup, +endsGroup], writes.flat(), readAdvances.flat(), resources.flat()]
    .map(packNumbers)
    .join(' ');
}

/** What is known of a target whichever processor is chosen. */
export interface TargetFacts {
  readonly opcodes: readonly Opcode[];
  readonly registers: Registers;
  readonly operandNames: ReadonlyMap<number, string>;
  readonly probes: readonly VariantProbe[];
}

/** Operands that a probe leaves open are zeros, and registers that all differ. */
function buildOperands({ registers, operandNames }: TargetFacts, opcode: Opcode, given: Operands): unknown[] {
  return opcode.operands.map(({ name, regClass }, index) => {
    const value = given[index] ?? given[operandNames.get(name) ?? ''];
    if (typeof value === 'string') return { reg: registers.registers.findIndex((reg) => reg.name === value) + 1 };
    return value ?? (regClass < 0 ? 0 : { reg: index + 1 });
  });
}

export function packModel(subtarget: Subtarget, model: Model, facts: TargetFacts): ModelData {
  const { classes, ...pipeline } = model;
  const timings = new Pool<string>();
  const timingOf = (schedClass: number): number => {
    const timing = classes[schedClass];
    return typeof timing === 'object' ? timings.id(packTiming(timing)) : -1;
  };

  const trials = facts.opcodes.flatMap((opcode, number) => {
    if (classes[opcode.schedClass] !== 'variant') return [];
    const probe = facts.probes.find(({ opcodes }) => opcodes.test(opcode.name));
    if (!probe) throw new Error(`${subtarget.cpu}: ${opcode.name} has variants, but targets.ts has no probe for it`);
    const cases = [['', probe.otherwise] as const, ...Object.entries(probe.predicates)];
    return cases.map(([predicate, given]) => ({
      opcode: opcode.name,
      predicate,
      question: ['resolve', number, buildOperands(facts, opcode, { ...probe.otherwise, ...given })] as const,
    }));
  });
  const [, ...resolved] = ask<number[]>(
    subtarget,
    trials.map(({ question }) => question),
  );

  const variants: Record<string, [string, number][]> = {};
  for (const [index, { opcode, predicate }] of trials.entries()) {
    const timing = timingOf(resolved[index]);
    const known = variants[opcode];
    if (!known) variants[opcode] = [[predicate, timing]];
    else if (timing !== known.at(-1)?.[1]) known.splice(-1, 0, [predicate, timing]);
  }

  const used = new Set(facts.opcodes.map(({ schedClass }) => schedClass));
  const timingByClass = packNumbers(classes.map((_, id) => (used.has(id) ? timingOf(id) : -1)));
  return { ...pipeline, timingByClass, timings: packRecords(timings.values), variants };
}
