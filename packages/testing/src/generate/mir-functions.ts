import type { Phase } from '@ms/mir';
import type { Target } from '@ms/targets';
import fc from 'fast-check';
import { aarch64Dialect, riscvDialect, x86Dialect } from './cpu.js';
import type { Dialect, Template } from './dialect.js';
import { FunctionWriter } from './function-writer.js';
import { gcnDialect } from './gcn.js';

/** What {@link mirFunctions} generates. */
export interface GeneratorOptions {
  /** `pre-ra` by default. */
  readonly phase?: Phase;
  /** About the most instructions in a function; 40 by default. */
  readonly size?: number;
}

/** Numbers that say what to write. Every recipe gives valid MIR, so fast-check may drop or lower any of them. */
interface Recipe {
  readonly steps: readonly { readonly kind: number; readonly picks: readonly number[] }[];
  /** Values that are live throughout, to bring pressure near a limit. */
  readonly ballast: number;
  /** Values made at the start and read once at the end, which rematerialization can move. */
  readonly constants: number;
  /** The first picks one of the dialect's scenes, or none, to end with. */
  readonly scene: readonly number[];
  /** How many of the latest values the function returns. */
  readonly results: number;
  readonly attributes: string;
  readonly opensWithDebug: boolean;
}

/** A tight budget makes spills, and a cap on waves makes slack. */
const GCN_ATTRIBUTES = ['', '', '"amdgpu-num-vgpr"="24" ', '"amdgpu-num-vgpr"="32" ', '"amdgpu-waves-per-eu"="1,4" '];

const DEBUG_CONSTANT = 'DBG_VALUE 1, $noreg, 0, 0';
const debugInstr: Template = (w) => w.oneOf([`DBG_VALUE ${w.use()}, $noreg, 0, 0`, DEBUG_CONSTANT]);

function dialectOf(target: Target, postRa: boolean): Dialect {
  if (target.arch === 'aarch64') return aarch64Dialect();
  if (target.arch === 'x86_64') return x86Dialect();
  if (target.arch === 'riscv64') return riscvDialect(!postRa && target.features.has('zve64x'));
  if (target.features.has('flat-global-insts')) return gcnDialect(target, postRa);
  throw new RangeError(`@ms/testing: can't generate MIR for ${target.cpu}; use gfx900 or later, or a CPU`);
}

function write(target: Target, dialect: Dialect, postRa: boolean, recipe: Recipe): string {
  const writer = new FunctionWriter(target, dialect, postRa);
  const ballast = Array.from({ length: recipe.ballast }, () => writer.reserve(dialect.ballastWidth));
  const constants = Array.from({ length: recipe.constants }, () => writer.reserve(1));
  for (const { def } of ballast) writer.add((w) => dialect.ballast(w, def));
  for (const [index, { def }] of constants.entries()) writer.add(() => dialect.constant(def, index));

  const templates = [...dialect.templates, debugInstr, debugInstr, debugInstr];
  for (const { kind, picks } of recipe.steps) {
    writer.choose(picks);
    // About one step in sixteen starts a block.
    const template = templates[kind % (templates.length + Math.round(templates.length / 15))];
    if (template) writer.add(template);
    else writer.startBlock(writer.oneOf(['plain', 'loop', 'optional']));
  }

  writer.choose(recipe.scene);
  const { scenes = [] } = dialect;
  const scene = postRa ? undefined : scenes[writer.pick(2 * scenes.length + 1) - scenes.length - 1];
  if (scene) writer.startBlock('plain');
  scene?.(writer);

  writer.choose([]);
  if (constants.length > 0) writer.startBlock('plain');
  writer.startLastBlock();
  for (const { use } of constants) writer.add((w) => dialect.consume(w, use));
  const results = [...writer.latest(recipe.results), ...ballast.map(({ use }) => use)];
  writer.add(() => [dialect.exit, ...results.map((value) => `implicit ${value}`)].join(', '));
  return writer.print(recipe.attributes, recipe.opensWithDebug ? [DEBUG_CONSTANT] : []);
}

/**
 * Texts of MIR files with one function each: subregisters, physical registers, memory that does and doesn't
 * alias, barriers, debug values, branches and loops; on GCN also scheduling hints, exports, bundles, divergent
 * branches and loops, and values to rematerialize under pressure; on RISC-V with vectors also masks.
 * Unlike LLVM, it also reuses a virtual register for unrelated values.
 */
export function mirFunctions(target: Target, { phase, size = 40 }: GeneratorOptions = {}): fc.Arbitrary<string> {
  const postRa = phase === 'post-ra';
  const dialect = dialectOf(target, postRa);
  const picks = fc.array(fc.nat(31), { minLength: 5, maxLength: 5 });
  const step = fc.record({ kind: fc.noBias(fc.nat(255)), picks });
  const sometimes = (max: number) => fc.nat(postRa ? 0 : 2 * max).map((count) => Math.max(0, count - max));
  return fc
    .record({
      steps: fc.noBias(fc.array(step, { maxLength: size, size: 'max' })),
      ballast: sometimes(6),
      constants: sometimes(10),
      scene: fc.noBias(picks),
      results: fc.nat(8),
      opensWithDebug: fc.boolean(),
      attributes: fc.constantFrom(...(target.gcn && !postRa ? GCN_ATTRIBUTES : [''])),
    })
    .map((recipe) => write(target, dialect, postRa, recipe));
}
