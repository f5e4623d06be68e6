// Writes the opcode table of @ms/assembly from the installed LLVM 22; with --check, proves that it is current.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadProcessor } from '@ms/machine-model';

const DATA = new URL('../../packages/assembly/src/data/opcodes.ts', import.meta.url);

/** One encoding of one instruction. */
interface Row {
  readonly name: string;
  readonly mnemonic: string;
  readonly results: number;
  readonly mayLoad: boolean;
  readonly mayStore: boolean;
  readonly isTied: boolean;
  readonly flags: string;
  readonly writes: readonly string[];
  readonly reads: readonly string[];
}

/** Places in LLVM 22's `TSFlags`. The first unit whose bit is set is the opcode's. */
const UNITS = {
  ...{ global: [51], scratch: [56], flat: [24], buffer: [17, 18], image: [20, 21, 22], smem: [19], lds: [25] },
  ...{ export: [23], parameter: [28], salu: [0], valu: [1] },
};
const BITS = { sopp: [6], compare: [9], interpolation: [13], transcendental: [16], fpAtomic: [53], dot: [55] };
const Bit = { valu: 1, dpp: 15, sdwa: 14, mai: 54, noReturn: 57, returns: 58, wmma: 59, half: 60, sparse: 63 } as const;
const MATRIX_PROCESSORS = ['gfx908', 'gfx90a', 'gfx942', 'gfx950'];

const has = ({ flags }: Row, ...bits: number[]): boolean => bits.some((bit) => (BigInt(flags) >> BigInt(bit)) & 1n);
const isRdna = ({ name }: Row): boolean => /_gfx1[0-9]/.test(name);
const isBeforeGfx8 = ({ name }: Row): boolean => /_(si|ci|gfx[67])$/.test(name);

const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { encoding: 'utf8', timeout: 120_000, maxBuffer: 1 << 26 });

function askLlvm(): Row[] {
  const folder = mkdtempSync(join(tmpdir(), 'ms-opcodes-'));
  try {
    const program = join(folder, 'opcodes');
    const flags = run('llvm-config-22', '--cxxflags', '--ldflags', '--libs').trim().split(/\s+/);
    run('clang++-22', fileURLToPath(new URL('opcodes.cpp', import.meta.url)), '-DNDEBUG', ...flags, '-o', program);
    return run(program)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** What all encodings of one mnemonic have in common, in the words of `isa/opcode.ts`. */
function describe(all: readonly Row[]): string {
  const prefer = (rows: readonly Row[], holds: (row: Row) => boolean): readonly Row[] =>
    rows.some(holds) ? rows.filter(holds) : rows;
  const isMemory = all.some((row) => row.mayLoad || row.mayStore);
  // Where the plain form exists, modifiers tell the others apart: DPP, SDWA, and a load into LDS.
  let rows = prefer(all, (row) => !has(row, Bit.dpp, Bit.sdwa) && !(isMemory && has(row, Bit.valu)));
  rows = prefer(rows, (row) => !isBeforeGfx8(row));
  rows = prefer(rows, ({ name }) => name.endsWith('_gfx9') || !name.startsWith('V_'));
  const some = (...bits: number[]): boolean => rows.some((row) => has(row, ...bits));
  const always = (list: 'reads' | 'writes', register: string): boolean =>
    rows.every((row) => row[list].some((name) => name.startsWith(register)));
  const ever = (list: 'reads' | 'writes', register: string): boolean =>
    rows.some((row) => row[list].some((name) => name.startsWith(register)));
  const isMatrix = some(Bit.wmma, Bit.sparse) || /^V_S?MFMA/.test(rows[0].name);
  const unit = Object.entries(UNITS).find(([, bits]) => some(...bits))?.[0] ?? 'salu';
  const results = Math.max(...rows.map((row) => row.results));
  // LLVM also marks as accesses what it only wants kept in order: exports, messages, prefetches, samples with no result.
  const isAccess = unit !== 'salu' && unit !== 'export' && !rows[0].name.includes('PREFETCH');
  const loads = isAccess && rows.some((row) => row.mayLoad);
  const stores = isAccess && rows.every((row) => row.mayStore);
  const traits = {
    ...Object.fromEntries(Object.entries(BITS).map(([name, bits]) => [name, some(...bits)])),
    loads,
    stores,
    atomic: loads && stores && some(Bit.noReturn, Bit.returns),
    direct: isMemory && unit !== 'parameter' && rows.every((row) => has(row, Bit.valu)),
    accumulator: some(Bit.mai) && !isMatrix,
    mfma: some(Bit.mai) && isMatrix,
    wmma: some(Bit.wmma, Bit.sparse),
    // A matrix instruction that names its addend has forms that tie it, and reads no more for that.
    tied: !isMemory && rows.every((row) => row.isTied) && !(some(Bit.wmma) && !some(Bit.sparse)),
    half: isMemory && some(Bit.half),
    carryOut: ever('writes', 'VCC'),
    mask: ever('reads', 'VCC') && !always('reads', 'VCC'),
    readsVcc: always('reads', 'VCC'),
    readsM0: always('reads', 'M0'),
    writesM0: always('writes', 'M0'),
    readsExec: always('reads', 'EXEC') && unit === 'salu',
    writesExec: always('writes', 'EXEC'),
    readsScc: always('reads', 'SCC'),
    writesScc: always('writes', 'SCC'),
  };
  return [unit, results, ...Object.keys(traits).filter((name) => traits[name as keyof typeof traits])].join(' ');
}

/** By mnemonic: the instruction that it stands for, its pipe, and its passes on each of the processors. */
async function matrixRows(rows: readonly Row[]): Promise<string[]> {
  const processors = await Promise.all(MATRIX_PROCESSORS.map((cpu) => loadProcessor({ cpu })));
  const lines = rows.flatMap(({ name, mnemonic }) => {
    if (!/^V_S?MFMAC?_/.test(name) || name.startsWith('V_MFMA_LD_')) return [];
    const base = name.replace(/(_f[468]_f[468])?_(vi|gfx9\w+)$/, '');
    const pseudo = `${base}${base.includes('F8F6F4') ? '_f4_f4' : ''}_e64`;
    const { traits } = processors[0].instructions.get(pseudo) ?? { traits: undefined };
    if (traits === undefined) throw new Error(`LLVM has no ${pseudo}`);
    const passes = processors.map((processor) => {
      const desc = processor.instructions.get(pseudo);
      return (desc && processor.schedClassOf(desc, () => false)?.writes[0].latency) ?? 0;
    });
    const pipe = traits.has('dgemm') ? 'double' : traits.has('gfx940-xdl') ? 'xdl' : 'single';
    return [mnemonic.trim(), base.replace(/^V_(MFMA_)?(SCALE_)?/, ''), pipe, ...passes].join(' ');
  });
  return [...new Set(lines)].sort();
}

const rows = askLlvm();
const byMnemonic = new Map<string, Row[]>();
for (const row of rows) {
  const mnemonic = /^\w+/.exec(row.mnemonic)?.[0].replace(/(_(e32|e64|dpp|sdwa))+$/, '');
  if (mnemonic && !byMnemonic.get(mnemonic)?.push(row)) byMnemonic.set(mnemonic, [row]);
}

const tables = { both: new Map<string, string[]>(), gcn: new Map<string, string[]>() };
function add(table: Map<string, string[]>, shape: string, mnemonic: string): void {
  if (!table.get(shape)?.push(mnemonic)) table.set(shape, [mnemonic]);
}
for (const [mnemonic, all] of [...byMnemonic].sort(([a], [b]) => (a < b ? -1 : 1))) {
  if (mnemonic.startsWith('v_dual_')) continue;
  const [gcn, rdna] = [all.filter((row) => !isRdna(row)), all.filter(isRdna)].map((some) => some[0] && describe(some));
  add(tables.both, rdna ?? gcn, mnemonic);
  if (gcn && rdna && gcn !== rdna) add(tables.gcn, gcn, mnemonic);
}

const wrap = (words: readonly string[]): string =>
  words
    .join(' ')
    .replace(/(.{1,118})( |$)/g, '$1\n')
    .trim();
const record = (table: Map<string, string[]>): string =>
  `{\n${[...table].map(([shape, mnemonics]) => `'${shape}': \`\n${wrap(mnemonics)}\`,\n`).join('')}}`;
const text = `// Generated from LLVM 22 by tooling/safety/opcodes.ts. Do not edit.

/** The mnemonics that have each unit, number of results and set of traits. */
export const OPCODES: Readonly<Record<string, string>> = ${record(tables.both)};

/** Those that are otherwise before gfx10. */
export const GCN_OPCODES: Readonly<Record<string, string>> = ${record(tables.gcn)};

/** Each MFMA's mnemonic, instruction and pipe, and its passes on ${MATRIX_PROCESSORS.join(', ')}. */
export const MFMAS: string = \`
${(await matrixRows(rows)).join('\n')}\`;
`;
if (!process.argv.includes('--check')) writeFileSync(DATA, text);
else if (readFileSync(DATA, 'utf8') !== text) {
  console.error('the opcodes differ from what the installed LLVM gives; run this script without --check');
  process.exitCode = 1;
}
