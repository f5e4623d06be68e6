import type { Arch, CatalogData, ExtractedTables, ModeData, ModelData } from '../tables/format.js';
import type { Ask, Catalog, Opcode, Registers, Subtarget, Traits } from './answers.js';
import { Pool, packNumbers } from './pack.js';
import { packInstructions } from './pack-instructions.js';
import { packModel } from './pack-model.js';
import { packRegisters } from './pack-registers.js';
import { packWrites } from './pack-writes.js';
import { RECIPES, type TargetRecipe } from './recipes.js';
import { findTargetFlag } from './target-flags.js';

/** The numbers of operand names. A line that contradicts an earlier one describes another release, and is left out. */
export function findOperandNames(recipe: TargetRecipe, opcodes: readonly Opcode[]): Map<number, string> {
  const found = new Map<number, string>();
  for (const line of recipe.namedOperands) {
    const [opcode, ...names] = line.split(' ');
    const operands = opcodes.find(({ name }) => name === opcode)?.operands;
    const claims = names.flatMap((name, index) =>
      name === '_' ? [] : [[operands?.[index]?.name ?? -1, name] as const],
    );
    const fits = ([number, name]: (typeof claims)[0]): boolean =>
      number >= 0 && [...found].every(([other, otherName]) => (other === number) === (otherName === name));
    if (claims.every(fits)) for (const [number, name] of claims) found.set(number, name);
  }
  // Rules may ask for a name that this release gives to no operand.
  for (const name of new Set(recipe.namedOperands.flatMap((line) => line.split(' ').slice(1)))) {
    if (name !== '_' && ![...found.values()].includes(name)) found.set(-2 - found.size, name);
  }
  return found;
}

export function packCatalog({ features, processors }: Catalog): CatalogData {
  const names = Object.keys(features);
  const numbered = (list: string[]): string => packNumbers(list.map((name) => names.indexOf(name)));
  return {
    features: names.join(' '),
    implies: Object.values(features).map(numbered).join(' '),
    processors: Object.fromEntries(
      Object.entries(processors).map(([cpu, own]) => [
        cpu,
        `${numbered(own.features)} ${numbered(own.tuning)}`.trimEnd(),
      ]),
    ),
  };
}

/** Reads all the tables of one architecture from an LLVM. */
export async function extractTables(arch: Arch, ask: Ask): Promise<ExtractedTables> {
  const recipe = RECIPES[arch];
  const { triple } = recipe;
  const [, catalog, opcodes, registers] = await ask<[Catalog, Opcode[], Registers]>(recipe, [
    ['catalog'],
    ['opcodes'],
    ['registers'],
  ]);
  const byName = new Map(opcodes.map((opcode) => [opcode.name, opcode]));
  const flagPlaces = (recipe.targetFlags ?? []).map((witnesses) => findTargetFlag(witnesses, byName));
  const facts = { opcodes, registers, operandNames: findOperandNames(recipe, opcodes), recipe };

  const traits = new Pool<[name: string, opcodes: number[]]>();
  const modes = new Pool<ModeData>();
  const modeOf = async (subtarget: Subtarget): Promise<number> => {
    const [, classes, held] = await ask<[number[], Traits]>(subtarget, [['classesByMode'], ['traits']]);
    const traitIds = Object.entries(held).map((trait) => traits.id(trait));
    return modes.id({ classes: packNumbers(classes), traits: packNumbers(traitIds) });
  };
  const isGcn = arch === 'amdgcn';
  const sharedModes = isGcn ? undefined : [await modeOf(recipe)];

  const models: ModelData[] = [];
  const processors: Record<string, { model: number; modes: number[] }> = {};
  for (const [cpu, { model }] of Object.entries(catalog.processors)) {
    // A CPU's timing comes from what it is tuned for, which may be a 32-bit processor.
    models[model] ??= await packModel(ask, isGcn ? { triple, cpu } : { triple, cpu: recipe.cpu, tuneCpu: cpu }, facts);
    const inWave = (size: number): Promise<number> => modeOf({ triple, cpu, mattr: `+wavefrontsize${size}` });
    processors[cpu] = { model, modes: sharedModes ?? [await inWave(64), await inWave(32)] };
  }
  // Every model that times anything names the same classes.
  const tuneCpu = Object.keys(processors).find((cpu) => models[processors[cpu].model].timings.length > 0);
  const [, classNames] = await ask<[string[]]>(isGcn ? recipe : { triple, cpu: recipe.cpu, tuneCpu }, [['classNames']]);
  return {
    catalog: packCatalog(catalog),
    target: {
      processors,
      modes: modes.values,
      registers: packRegisters(registers),
      instructions: packInstructions(opcodes, facts.operandNames, traits.values, flagPlaces),
    },
    models,
    writes: packWrites(classNames, opcodes),
  };
}
