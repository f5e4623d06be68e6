// Writes how LLVM 23's tables depart from 22's. Needs what extract.ts does, micromamba and nm; takes some minutes.
//
// The conditions of variants are code, which only a program built against LLVM can survey. So 22's conditions stand,
// with the timing that 23 gives to the class of the same name. An opcode that has variants only in 23 gets its plainest.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { Arch } from '@ms/machine-model';
import { data as modules } from '../../packages/machine-model/src/data/modules.js';
import type * as Said from '../../packages/machine-model/src/extract/answers.js';
import { Pool, packDictionary, packNumbers, packRecords } from '../../packages/machine-model/src/extract/pack.js';
import { packInstructions } from '../../packages/machine-model/src/extract/pack-instructions.js';
import { packModel } from '../../packages/machine-model/src/extract/pack-model.js';
import { findOperandNames, packCatalog } from '../../packages/machine-model/src/extract/pack-target.js';
import { extractable, RECIPES } from '../../packages/machine-model/src/extract/recipes.js';
import { findTargetFlag } from '../../packages/machine-model/src/extract/target-flags.js';
import type { ModelChanges, ModelData, ReleaseChanges } from '../../packages/machine-model/src/tables/format.js';
import { AS_IN_BASE } from '../../packages/machine-model/src/tables/format.js';
import { lookUp, unpackNumbers, unpackRecords } from '../../packages/machine-model/src/tables/packed.js';
import { ask } from './ask.js';
import { DATA, format, moduleText } from './module-text.js';
import {
  type Answers22,
  type Answers23,
  classAliases,
  renamedCatalog,
  renumberedOpcodes,
  writeRenumbering,
} from './renumber.js';

const TARGETS = { amdgcn: 'AMDGPU', aarch64: 'AArch64', x86_64: 'X86', riscv64: 'RISCV' };

const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const output = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: 'utf8', maxBuffer: Infinity }).trim();

function subtargetOf(arch: Arch, cpu: string): Said.Subtarget {
  const { triple, cpu: plain } = RECIPES[arch];
  return arch === 'amdgcn' ? { triple, cpu } : { triple, cpu: plain, tuneCpu: cpu };
}

async function read22(arch: Arch): Promise<Answers22> {
  const questions = [['catalog'], ['opcodes'], ['registers']] as const;
  const [, catalog, opcodes, registers] = await ask<[Said.Catalog, Said.Opcode[], Said.Registers]>(
    RECIPES[arch],
    questions,
  );
  const models: Said.Model[] = [];
  let classNames: string[] = [];
  for (const [cpu, { model }] of Object.entries(catalog.processors)) {
    if (models[model]) continue;
    const [, answer, names] = await ask<[Said.Model, string[]]>(subtargetOf(arch, cpu), [['model'], ['classNames']]);
    models[model] = answer;
    if (names.length > 0) classNames = names;
  }
  return { catalog, opcodes, registers, models, classNames };
}

function read23(arch: Arch): Answers23 {
  const library = `${output(beside('../clang-23-env'))}/../lib/libLLVM.so.23.1`;
  return JSON.parse(
    output(`${output(beside('../python-env'))}/python`, beside('read_llvm_23.py'), library, TARGETS[arch]),
  );
}

/** The processor of 22 that is most like one of 23: itself, or else the nearest by model and features. */
function likeliest(cpu: string, old: Said.Catalog, now: Said.Catalog): string {
  if (Object.hasOwn(old.processors, cpu)) return cpu;
  const { model, features } = now.processors[cpu];
  const likeness = (other: string): number =>
    (now.processors[other]?.model === model ? 1000 : 0) +
    old.processors[other].features.reduce((sum, name) => sum + (features.includes(name) ? 1 : -1), 0);
  return Object.keys(old.processors).reduce((best, other) => (likeness(other) > likeness(best) ? other : best));
}

/** An opcode's variants, each with the record of its timing in place of a number. */
function variantsIn(data: ModelData): (opcode: Said.Opcode) => (readonly [string, string | undefined, string?])[] {
  const [ids, records] = [unpackNumbers(data.timingByClass), unpackRecords(data.timings, (record) => record)];
  return ({ name, schedClass }) => {
    const timing = ids[schedClass] ?? -1;
    const id = timing < 0 && data.variants.length > 0 ? lookUp(data.variantOpcodes, name) : undefined;
    const variants = id === undefined ? [['', timing] as const] : data.variants[id];
    return variants.map(([predicate, at, ...condition]) => [predicate, at < 0 ? undefined : records(at), ...condition]);
  };
}

function withoutBase(whole: ModelData, base: ModelData, opcodes: readonly Said.Opcode[]): ModelData {
  const [now, before] = [variantsIn(whole), variantsIn(base)];
  const changed = new Set(opcodes.filter((it) => !isDeepStrictEqual(now(it), before(it))).map((it) => it.schedClass));
  const [timings, variants] = [new Pool<string>(), new Pool<ModelData['variants'][number]>()];
  const byClass = new Array<number>(Math.max(...opcodes.map((it) => it.schedClass)) + 1).fill(AS_IN_BASE);
  const byOpcode = new Map<string, number>();
  for (const opcode of opcodes.filter(({ schedClass }) => changed.has(schedClass))) {
    const own = now(opcode).map(
      ([name, record, ...rest]) => [name, record ? timings.id(record) : -1, ...rest] as const,
    );
    const varies = whole.variants.length > 0 && lookUp(whole.variantOpcodes, opcode.name) !== undefined;
    byClass[opcode.schedClass] = varies ? -1 : own[0][1];
    if (varies) byOpcode.set(opcode.name, variants.id(own));
  }
  return {
    ...whole,
    timingByClass: packNumbers(byClass),
    timings: packRecords(timings.values),
    variantOpcodes: packDictionary(byOpcode),
    variants: variants.values,
  };
}

/** What is true of an opcode, as far as rules ask. */
function essence(
  opcode: Said.Opcode,
  flagPlaces: readonly number[],
  operandNames: ReadonlyMap<number, string>,
): string {
  const { numDefs, flags, schedClass, operands, implicitDefs, implicitUses, targetFlagsLow, targetFlagsHigh } = opcode;
  const known = flagPlaces.map((bit) => bit >= 0 && ((bit < 32 ? targetFlagsLow : targetFlagsHigh) >>> (bit & 31)) & 1);
  const shapes = operands.map(({ name, tiedTo }) => [operandNames.get(name), tiedTo]);
  const own = flags.filter((flag) => flag !== 'isPseudo').sort();
  return JSON.stringify([numDefs, own, schedClass, shapes, implicitDefs, implicitUses, known]);
}

async function extractChanges(arch: Arch, old: Answers22): Promise<ReleaseChanges> {
  const recipe = RECIPES[arch];
  const now = read23(arch);
  const catalog = renamedCatalog(old.catalog, now.catalog, arch === 'aarch64');
  const numbers22 = new Map(old.opcodes.map(({ name }, number) => [name, number]));
  const { opcodes: all, schedClasses } = renumberedOpcodes(old, now);
  // AMDGPU has an opcode for each encoding too, which MIR holds for image instructions alone.
  const isInMir = ({ name, flags }: Said.Opcode): boolean =>
    arch !== 'amdgcn' || flags.includes('isPseudo') || name.startsWith('IMAGE_');
  const opcodes = all.filter(isInMir);
  const operandNames = findOperandNames(recipe, old.opcodes);

  const { data: target } = await modules[arch].target();
  const places22 = target.instructions.flagPlaces;
  const witnesses = new Map(
    [...all, ...all.map((it) => ({ ...it, name: it.name.replace(/_d4$/, '') }))].map((it) => [it.name, it]),
  );
  const places = (recipe.targetFlags ?? []).map((names) => findTargetFlag(names, witnesses));
  const changed = opcodes.filter((opcode) => {
    const before = old.opcodes[numbers22.get(opcode.name) ?? -1];
    return !before || essence(before, places22, operandNames) !== essence(opcode, places, operandNames);
  });
  // Traits keep their numbers, which the modes go by. Those of VOPD depend on the subtarget, and stay as they were.
  const descs = unpackRecords(target.instructions.descs, unpackNumbers);
  const lists = unpackRecords(target.instructions.lists, unpackNumbers);
  const traits = target.instructions.traits.map((trait, id): [string, number[]] => {
    const holders = now.traits[trait] && new Set(now.traits[trait].map((number) => now.opcodes[number].name));
    const had = (name: string): boolean =>
      numbers22.has(name) && lists(descs(lookUp(target.instructions.opcodes, name) as number)[8]).includes(id);
    return [trait, changed.flatMap(({ name }, index) => ((holders?.has(name) ?? had(name)) ? index : []))];
  });

  const likes = Object.keys(catalog.processors).map((cpu) => [cpu, likeliest(cpu, old.catalog, catalog)]);
  const leaders = now.models.map((_, id) => likes.find(([cpu]) => catalog.processors[cpu].model === id));
  const bases = now.models.map(({ resources }, id) => {
    const users = likes.filter(([cpu]) => catalog.processors[cpu].model === id);
    const fitting = users.find(([, like]) =>
      isDeepStrictEqual(old.models[old.catalog.processors[like].model].resources, resources),
    );
    if (fitting) leaders[id] = fitting;
    return fitting && old.catalog.processors[fitting[1]].model;
  });
  const withOldWrites = writeRenumbering(old, now, bases, schedClasses);
  const classes23 = new Map(now.classNames.map((name, number) => [name, number]));

  const models: ModelChanges[] = [];
  for (const [id, { plainest, ...own }] of now.models.entries()) {
    const like = leaders[id]?.[1] ?? recipe.cpu;
    const model = withOldWrites(own);
    // After the classes as they are now numbered come 23's own, which variants resolve to.
    const classes =
      model.classes.length > 0 ? [...schedClasses.map((number) => model.classes[number]), ...model.classes] : [];
    const varied = ({ name }: Said.Opcode): boolean =>
      old.models[old.catalog.processors[like].model].classes[old.opcodes[numbers22.get(name) ?? -1]?.schedClass] ===
      'variant';
    const askBoth = async (subtarget: Said.Subtarget, questions: readonly Said.Question[]): Promise<unknown[]> => {
      if (questions[0]?.[0] === 'model') return [[], { ...model, classes }];
      const opcodeOf = (question: Said.Question): Said.Opcode => opcodes[question[1] as number];
      const askable = questions.filter((question) => varied(opcodeOf(question)));
      const [, ...answers] = await ask<(number | Said.VariantSurvey)[]>(
        subtarget,
        askable.map((question) => [question[0], numbers22.get(opcodeOf(question).name), ...question.slice(2)]),
      );
      const translated = questions.map((question) => {
        const plain = plainest[opcodeOf(question).name];
        const translate = (number: number): number => {
          const named = classes23.get(old.classNames[number]) ?? plain;
          return schedClasses.length + (typeof model.classes[named] === 'object' ? named : plain);
        };
        const answer =
          answers[askable.indexOf(question)] ?? (question[0] === 'resolve' ? -1 : { axes: [], classes: [-1] });
        return typeof answer === 'number' ? translate(answer) : { ...answer, classes: answer.classes.map(translate) };
      });
      return [[], ...translated];
    };
    const facts = { opcodes, registers: old.registers, operandNames, recipe };
    const whole = await packModel(askBoth as Said.Ask, subtargetOf(arch, like), facts);
    const base = bases[id];
    models.push(
      base === undefined ? whole : { base, ...withoutBase(whole, (await modules[arch].models[base]()).data, opcodes) },
    );
  }
  return {
    catalog: packCatalog(catalog),
    processors: Object.fromEntries(likes.map(([cpu, like]) => [cpu, [catalog.processors[cpu].model, like]])),
    classes: classAliases(old, now),
    instructions: packInstructions(changed, operandNames, traits, places),
    models,
  };
}

function write(name: string, type: string, value: unknown): void {
  mkdirSync(new URL('23', DATA), { recursive: true });
  const text = moduleText(`23/${name}`, type, format(value, 4), 'LLVM 23 by tooling/tables/extract-23.ts');
  writeFileSync(new URL(`23/${name}.ts`, DATA), text);
}

const added: Record<string, unknown> = {};
for (const arch of extractable) {
  const old = await read22(arch);
  const changes = await extractChanges(arch, old);
  write(arch, 'ReleaseChanges', changes);
  added[arch] = {
    processors: Object.keys(changes.processors).filter((cpu) => !Object.hasOwn(old.catalog.processors, cpu)),
    features: changes.catalog.features.split(' ').filter((name) => !Object.hasOwn(old.catalog.features, name)),
  };
}
write('added', 'AddedNames', added);
