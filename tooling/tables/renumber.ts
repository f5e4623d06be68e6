// Puts what LLVM 23's library holds into LLVM 22's numbering, so that the two can be compared.
import type { Catalog, Model, Opcode, Registers, Traits } from '../../packages/machine-model/src/extract/answers.js';

export interface Answers22 {
  readonly catalog: Catalog;
  readonly opcodes: readonly Opcode[];
  readonly registers: Registers;
  readonly models: readonly Model[];
  readonly classNames: readonly string[];
}

/** What read_llvm_23.py prints. */
export interface Answers23 {
  readonly catalog: Catalog;
  readonly opcodes: readonly Opcode[];
  readonly traits: Traits;
  /** From register 1. */
  readonly registers: readonly string[];
  readonly classes: readonly Pick<Registers['classes'][number], 'name' | 'isAllocatable' | 'laneMask' | 'members'>[];
  /** `plainest` has, for each opcode with variants, the class of its plainest instruction, or 0. */
  readonly models: readonly (Model & { plainest: Record<string, number> })[];
  readonly classNames: readonly string[];
}

/** Pairs each new number with the old one that most often stands in its place. No old one is used twice. */
export function correspondence(pairs: Iterable<readonly [now: number, old: number]>): Map<number, number> {
  const votes = new Map<string, number>();
  for (const pair of pairs) votes.set(pair.join(), (votes.get(pair.join()) ?? 0) + 1);
  const [found, taken] = [new Map<number, number>(), new Set<number>()];
  for (const [pair] of [...votes].sort((a, b) => b[1] - a[1])) {
    const [now, old] = pair.split(',').map(Number);
    if (found.has(now) || taken.has(old)) continue;
    found.set(now, old);
    taken.add(old);
  }
  return found;
}

/** Rules know features by their names in 22. Its AArch64 processors have aliases, which 23's tables do not list. */
export function renamedCatalog(old: Catalog, { features, processors }: Catalog, hasAliases: boolean): Catalog {
  const rename = (name: string): string => {
    const before = name.replace(/^fusion-(.*)/, '$1-fusion').replace('1536-physical-vgprs', 'allocate1_5xvgprs');
    return Object.hasOwn(old.features, before) ? before : name;
  };
  const renamed: Catalog['processors'] = {};
  for (const [cpu, { model, ...own }] of Object.entries(processors)) {
    renamed[cpu] = { model, features: own.features.map(rename), tuning: own.tuning.map(rename) };
  }
  for (const [alias, own] of Object.entries(hasAliases ? old.processors : {})) {
    const cpu = Object.keys(processors).find((it) => JSON.stringify(old.processors[it]) === JSON.stringify(own));
    if (cpu !== undefined) renamed[alias] ??= renamed[cpu];
  }
  const implied = Object.entries(features).map(([name, list]) => [rename(name), list.map(rename)]);
  return { features: Object.fromEntries(implied), processors: renamed };
}

/** 0 for a register that 22 lacks. */
function registerNumbers(old: Answers22, now: Answers23): number[] {
  const numbers = new Map(old.registers.registers.map(({ name }, index) => [name, index + 1]));
  return [0, ...now.registers.map((name) => numbers.get(name) ?? 0)];
}

/** For each class that only 23 allocates from, the smallest one of 22 that holds its registers. */
export function classAliases(old: Answers22, now: Answers23): Record<string, string> {
  const numbers = registerNumbers(old, now);
  const known = old.registers.classes.filter(({ isAllocatable }) => isAllocatable);
  const added = now.classes.filter((it) => it.isAllocatable && !known.some(({ name }) => name === it.name));
  const bySize = known.toSorted((a, b) => a.members.length - b.members.length);
  return Object.fromEntries(
    added.flatMap(({ name, members }) => {
      const holder = bySize.find((it) => members.every((reg) => it.members.includes(numbers[reg])));
      return holder ? [[name, holder.name]] : [];
    }),
  );
}

/** The opcodes of 23, and by the number of each scheduling class that they now have, its number in 23. */
export function renumberedOpcodes(old: Answers22, now: Answers23): { opcodes: Opcode[]; schedClasses: number[] } {
  const byName = new Map(old.opcodes.map((opcode) => [opcode.name, opcode]));
  const common = now.opcodes.flatMap((opcode) => {
    const before = byName.get(opcode.name);
    return before ? [[opcode, before] as const] : [];
  });
  const operands = common
    .filter(([a, b]) => a.operands.length === b.operands.length)
    .flatMap(([a, b]) => a.operands.map((operand, index) => [operand, b.operands[index]] as const));
  const names = correspondence(operands.map(([a, b]) => [a.name, b.name]));
  const byMode = correspondence(
    operands.flatMap(([a, b]) => (a.isByMode && b.isByMode ? [[a.regClass, b.regClass]] : [])),
  );
  const aliases = classAliases(old, now);
  const classes = now.classes.map(({ name }) =>
    old.registers.classes.findIndex((it) => it.name === (aliases[name] ?? name)),
  );
  const registers = registerNumbers(old, now);

  // A class of 22 that 23 has split keeps its number for the largest part.
  const pairs = new Map<string, number>();
  const pairOf = ({ name, schedClass }: Opcode): string => `${byName.get(name)?.schedClass ?? -1},${schedClass}`;
  for (const opcode of now.opcodes) pairs.set(pairOf(opcode), (pairs.get(pairOf(opcode)) ?? 0) + 1);
  const schedClasses = old.classNames.map(() => -1);
  for (const [pair] of [...pairs].sort((a, b) => b[1] - a[1])) {
    const [before, after] = pair.split(',').map(Number);
    const number = schedClasses[before] === -1 ? before : schedClasses.length;
    schedClasses[number] = after;
    pairs.set(pair, number);
  }

  const opcodes = now.opcodes.map((opcode) => ({
    ...opcode,
    schedClass: pairs.get(pairOf(opcode)) as number,
    implicitDefs: opcode.implicitDefs.flatMap((reg) => registers[reg] || []),
    implicitUses: opcode.implicitUses.flatMap((reg) => registers[reg] || []),
    operands: opcode.operands.map(({ name, regClass, isByMode, ...rest }) => ({
      ...rest,
      name: names.get(name) ?? -1,
      isByMode: isByMode && byMode.has(regClass),
      regClass: (isByMode ? byMode.get(regClass) : classes[regClass]) ?? -1,
    })),
  }));
  return { opcodes, schedClasses: schedClasses.map((number) => Math.max(number, 0)) };
}

/** Gives a model 22's numbers for the writes that a read advance can name. `bases` has 22's model for each of 23's. */
export function writeRenumbering(
  old: Answers22,
  now: Answers23,
  bases: readonly (number | undefined)[],
  schedClasses: readonly number[],
): (model: Model) => Model {
  const writesOf = (timing: Model['classes'][number] | undefined): number[] =>
    typeof timing === 'object' ? timing.writes.map(([, write]) => write) : [];
  const pairs = now.models.flatMap((model, id) =>
    schedClasses.flatMap((after, before) => {
      const earlier = writesOf(old.models[bases[id] ?? -1]?.classes[before]);
      return writesOf(model.classes[after]).flatMap((write, at) =>
        write && earlier[at] ? [[write, earlier[at]] as const] : [],
      );
    }),
  );
  const numbers = correspondence([[0, 0], ...pairs]);
  const unused = Math.max(...old.models.map(({ classes }) => Math.max(0, ...classes.flatMap(writesOf)))) + 1;
  const renumber = (write: number): number => numbers.get(write) ?? unused + write;
  return (model) => ({
    ...model,
    classes: model.classes.map((timing) =>
      typeof timing === 'object'
        ? {
            ...timing,
            writes: timing.writes.map(([latency, write]) => [latency, renumber(write)]),
            readAdvances: timing.readAdvances.map(([use, write, cycles]) => [use, renumber(write), cycles]),
          }
        : timing,
    ),
  });
}
