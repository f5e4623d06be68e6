import type { CatalogData, ModeData, ModelData, TargetData } from '../../packages/machine-model/src/tables/format.js';
import type { Catalog, Model, Opcode, Registers, Traits } from './answers.js';
import { ask, type Subtarget } from './ask.js';
import { Pool, packNumbers } from './pack.js';
import { packInstructions } from './pack-instructions.js';
import { packModel } from './pack-model.js';
import { packRegisters } from './pack-registers.js';
import type { TargetRecipe } from './targets.js';

function findOperandNames(recipe: TargetRecipe, opcodes: readonly Opcode[]): Map<number, string> {
  const found = new Map<number, string>();
  for (const line of recipe.namedOperands) {
    const [opcode, ...names] = line.split(' ');
    const operands = opcodes.find(({ name }) => name === opcode)?.operands;
    for (const [index, name] of names.entries()) {
      if (name === '_') continue;
      const number = operands?.[index]?.name ?? -1;
      const clash = [...found].find(([other, otherName]) => (other === number) !== (otherName === name));
      if (number < 0 || clash) throw new Error(`operand ${index} of ${opcode} is not ${name}; correct targets.ts`);
      found.set(number, name);
    }
  }
  return found;
}

function packCatalog(
  { features, processors }: Catalog,
  cpus: readonly string[],
  { aliases }: TargetRecipe,
): CatalogData {
  const names = Object.keys(features);
  const numbered = (list: string[]): string => packNumbers(list.map((name) => names.indexOf(name)));
  return {
    features: names.join(' '),
    implies: Object.values(features).map(numbered).join(' '),
    processors: Object.fromEntries(cpus.map((cpu) => [cpu, numbered(processors[aliases?.[cpu] ?? cpu])])),
  };
}

/** Everything that the package ships for one architecture. */
export function packTarget(recipe: TargetRecipe): { catalog: CatalogData; tables: TargetData } {
  const subtarget = (cpu: string, mattr = ''): Subtarget => ({ triple: recipe.triple, cpu, mattr });
  const [, catalog, opcodes, registers] = ask<[Catalog, Opcode[], Registers]>(
    subtarget(recipe.processors?.[0] ?? 'gfx900'),
    [['catalog'], ['opcodes'], ['registers']],
  );
  const cpus = recipe.processors ?? Object.keys(catalog.processors);
  const facts = { opcodes, registers, operandNames: findOperandNames(recipe, opcodes), probes: recipe.probes };

  const traits = new Pool<[name: string, opcodes: number[]]>();
  const modes = new Pool<ModeData>();
  const modeOf = (chosen: Subtarget): number => {
    const [, classes, held] = ask<[number[], Traits]>(chosen, [['classesByMode'], ['traits']]);
    const traitIds = Object.entries(held).map((trait) => traits.id(trait));
    return modes.id({ classes: packNumbers(classes), traits: packNumbers(traitIds) });
  };

  const pipelines = new Pool<Model>();
  const models: ModelData[] = [];
  const processors = cpus.map((cpu) => {
    const [, pipeline] = ask<[Model]>(subtarget(cpu), [['model']]);
    const model = pipelines.id(pipeline);
    models[model] ??= packModel(subtarget(cpu), pipeline, facts);
    const mattrs = 'wavefrontsize32' in catalog.features ? ['+wavefrontsize64', '+wavefrontsize32'] : [''];
    return [cpu, { model, modes: mattrs.map((mattr) => modeOf(subtarget(cpu, mattr))) }] as const;
  });

  return {
    catalog: packCatalog(catalog, cpus, recipe),
    tables: {
      processors: Object.fromEntries(processors),
      modes: modes.values,
      models,
      registers: packRegisters(registers),
      instructions: packInstructions(opcodes, facts.operandNames, traits.values),
    },
  };
}
