// What LLVM's tables say of a mnemonic, and the few things that only its name does.
import type { GcnSubtarget } from '@ms/machine-model';
import { GCN_OPCODES, MFMAS, OPCODES } from '../data/opcodes.js';

/** `parameter` loads a pixel's parameters from LDS. `flat` has an address that may be in LDS or in memory. */
export type Unit =
  ('salu' | 'valu' | 'smem' | 'lds' | 'export' | 'parameter') | ('buffer' | 'image' | 'flat' | 'global' | 'scratch');

const TRAITS = [
  // From the tables. `direct` moves data between memory and LDS, `tied` reads its result, and `half` loads 16 bits.
  ...(['loads', 'stores', 'atomic', 'fpAtomic', 'direct', 'half', 'tied', 'sopp', 'compare'] as const),
  ...(['transcendental', 'dot', 'mfma', 'wmma', 'accumulator', 'interpolation'] as const),
  // `carryOut` and `mask` write and read an operand that is VCC if it is left out.
  ...(['carryOut', 'mask', 'readsVcc', 'readsM0', 'writesM0', 'readsExec', 'writesExec', 'readsScc'] as const),
  'writesScc',
  // From the unit, the name and the modifiers.
  ...(['salu', 'valu', 'vmem', 'dpp', 'gds', 'branch', 'call', 'jump', 'end', 'barrier', 'indexed'] as const),
  // `entry` is no instruction, but stands for whatever ran before a function that is called.
  ...(['entry', 'unknown'] as const),
] as const;

export type Trait = (typeof TRAITS)[number];

const BY_NAME: readonly (readonly [RegExp, Trait])[] = [
  [/^s_c?branch/, 'branch'],
  [/^s_(swap_?pc|call)_/, 'call'],
  [/^s_set_?pc_/, 'jump'],
  [/^s_endpgm/, 'end'],
  [/^s_barrier(_signal(_isfirst)?)?$/, 'barrier'],
  [/^[sv]_(movrel|swaprel)|^s_set_gpr_idx_on/, 'indexed'],
  [/^ds_(gws_|ordered_count|\w+_gs_reg)/, 'gds'],
  [/^v_cndmask_b16/, 'mask'],
  // They keep a part of their result, which LLVM's tables do not say.
  [/^s_(cmov|bitset)|^v_(pk_fmac|interp_p2_f32)/, 'tied'],
];
const MEMORY_UNITS: ReadonlySet<string> = new Set(['buffer', 'image', 'flat', 'global', 'scratch']);

/** An MFMA on one processor. */
export interface Mfma {
  /** The same for all spellings of one instruction. */
  readonly kind: string;
  /** Before gfx942, `single` runs as `xdl` does. */
  readonly pipe: 'xdl' | 'single' | 'double';
  /** Each takes 4 clocks. */
  readonly passes: number;
}

/** A mnemonic, with the modifiers that make it another kind of instruction. */
export interface Opcode {
  /** Differs between the opcodes of one processor. */
  readonly id: number;
  /** Without `_e32` and the like. */
  readonly name: string;
  readonly unit: Unit;
  /** How many operands it writes. They come first. */
  readonly results: number;
  readonly is: Readonly<Record<Trait, boolean>>;
  readonly mfma: Mfma | undefined;
}

const inverted = (table: Readonly<Record<string, string>>): Map<string, string> =>
  new Map(Object.entries(table).flatMap(([shape, names]) => names.split(/\s/).map((name) => [name, shape])));

let tables: { all: Map<string, string>; gcn: Map<string, string>; mfmas: Map<string, string[]> } | undefined;

function loadTables(): NonNullable<typeof tables> {
  const rows = MFMAS.split('\n').map((row) => row.split(' '));
  tables ??= { all: inverted(OPCODES), gcn: inverted(GCN_OPCODES), mfmas: new Map(rows.map((row) => [row[0], row])) };
  return tables;
}

/** The name that the tables have. Other spellings lack a type or an underscore, or are half of a dual instruction. */
function listedName(name: string): string | undefined {
  const { all } = tables ?? loadTables();
  const single = name.replace(/^v_dual_/, 'v_');
  const spellings = [
    single,
    `${single}_b32`,
    single.replace(/(x\d+x\d+)_?([a-z])/, '$1_$2'),
    single.replace('acc_', 'c_'),
  ];
  return name === '' ? undefined : spellings.find((spelling) => all.has(spelling));
}

/** For a name that no table has: the simplest instruction that it suggests. */
function guessedShape(name: string): string {
  const [, prefix] = /^(?:t?(buffer|image|flat|global|scratch)|ds|s)_/.exec(name) ?? [];
  const unit = prefix ?? (name.startsWith('ds_') ? 'lds' : name.startsWith('s_') ? 'salu' : 'valu');
  const isAccess = unit !== 'salu' && unit !== 'valu';
  return `${unit} ${!isAccess ? 1 : /_(store|write)/.test(name) ? '0 stores' : '1 loads'} unknown`;
}

/** `hasWideInputs`: one of the formats that an `f8f6f4` instruction chooses has 8 bits, which doubles its passes. */
function mfmaOf(name: string, { features }: GcnSubtarget, hasWideInputs: boolean): Mfma | undefined {
  const [, kind, pipe, ...passes] = (tables ?? loadTables()).mfmas.get(name) ?? [];
  if (kind === undefined) return undefined;
  const column = ['gfx90a-insts', 'gfx940-insts', 'gfx950-insts'].filter((feature) => features.has(feature)).length;
  return {
    kind,
    pipe: pipe === 'single' && column < 2 ? 'xdl' : (pipe as Mfma['pipe']),
    passes: Number(passes[column]) * (hasWideInputs && kind.includes('F8F6F4') ? 2 : 1),
  };
}

/** The traits of a name, given those that the tables or the modifiers add. */
function traitsOf(name: string, unit: Unit, given: readonly string[]): Opcode['is'] {
  const named = BY_NAME.filter(([pattern]) => pattern.test(name)).map(([, trait]) => trait);
  const all = new Set([...given, ...named, MEMORY_UNITS.has(unit) ? 'vmem' : unit]);
  return Object.fromEntries(TRAITS.map((trait) => [trait, all.has(trait)])) as Opcode['is'];
}

/** What modifiers can make of a mnemonic. `quiet` is an atomic that returns nothing. */
export type Variant = '' | 'dpp' | 'direct' | 'gds' | 'quiet' | 'wide' | 'entry';

export function opcodeOf(mnemonic: string, variant: Variant, subtarget: GcnSubtarget, id: number): Opcode {
  const { all, gcn } = tables ?? loadTables();
  const listed = listedName(mnemonic);
  const name = listed ?? mnemonic;
  const shape = (subtarget.generation < 10 ? gcn.get(name) : undefined) ?? (listed && all.get(listed));
  const [unit, results, ...traits] = (shape ?? (variant === 'entry' ? 'salu 0' : guessedShape(name))).split(' ');
  const added = variant === 'direct' ? [variant, 'stores', 'readsM0'] : [variant];
  return {
    id,
    name,
    unit: unit as Unit,
    results: variant === 'direct' || variant === 'quiet' ? 0 : Number(results),
    is: traitsOf(name, unit as Unit, [...traits, ...added]),
    mfma: mfmaOf(name, subtarget, variant === 'wide'),
  };
}

const knownLikes = new WeakMap<GcnSubtarget, Map<string, Opcode>>();

/** For the name of an opcode of MIR, in lower case, which is a mnemonic with more after it. */
export function opcodeLike(name: string, variant: Variant, subtarget: GcnSubtarget): Opcode {
  const known = knownLikes.get(subtarget) ?? new Map<string, Opcode>();
  let opcode = known.get(`${name} ${variant}`);
  if (opcode !== undefined) return opcode;
  let stem = name;
  while (stem.includes('_') && listedName(stem) === undefined) stem = stem.slice(0, stem.lastIndexOf('_'));
  opcode = opcodeOf(listedName(stem) ?? name, variant, subtarget, 0);
  knownLikes.set(subtarget, known.set(`${name} ${variant}`, opcode));
  return opcode;
}
