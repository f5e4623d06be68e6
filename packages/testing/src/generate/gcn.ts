import type { Target } from '@ms/targets';
import { type Dialect, type File, reading, type Template, type Writer } from './dialect.js';
import { divergentScenes } from './divergence.js';
import { GLOBAL, type Place } from './pointers.js';

const EXEC = 'implicit $exec';
const FLOAT = `implicit $mode, ${EXEC}`;
const POINTERS: Record<Place, number> = {
  shared: 16,
  shared2: 18,
  own: 20,
  unknown: 22,
  local: 24,
  constant: 20,
  ahead: 26,
  indexed: 28,
  either: 30,
};
/** Stands in for the registers of a calling convention. */
const ARGUMENT = '$vgpr25';
/** Two positions and two parameters. */
const EXPORT_TARGETS = [32, 12, 33, 13];
/** Masks of instruction kinds: none, ALU, VALU, SALU, MFMA, VMEM, VMEM reads, VMEM writes, DS, DS reads, DS writes. */
const HINT_MASKS = [0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512];

function physical(file: File, index: number, width: number): string {
  const prefix = file === 'vector' ? 'vgpr' : 'sgpr';
  return `$${Array.from({ length: width }, (_, part) => prefix + (index + part)).join('_')}`;
}

const dwords = (width: number): string => (width === 1 ? 'DWORD' : `DWORDX${width}`);

function load(w: Writer, result: string, width: number, places = GLOBAL): string {
  const { pointer, offset, memOperand } = w.access('load', places, 4 * width);
  return `${result} = GLOBAL_LOAD_${dwords(width)} ${pointer}, ${offset}, 0, ${EXEC} :: ${memOperand}`;
}

function store(w: Writer, value: string, width: number): string {
  const { pointer, offset, memOperand } = w.access('store', GLOBAL, 4 * width);
  return `GLOBAL_STORE_${dwords(width)} ${pointer}, ${value}, ${offset}, 0, ${EXEC} :: ${memOperand}`;
}

const compareScalar: Template = (w) => `S_CMP_LG_U32 ${w.use('scalar')}, ${w.pick(8)}, implicit-def ${w.set('$scc')}`;
const passArgument: Template = (w) => `${w.set(ARGUMENT)} = COPY ${w.use()}`;

const ARITHMETIC: readonly Template[] = [
  (w) => `${w.def()} = V_MOV_B32_e32 ${w.pick(8)}, ${EXEC}`,
  (w) => `${w.def()} = V_ADD_U32_e32 ${w.use()}, ${w.use()}, ${EXEC}`,
  (w) => `${w.def()} = V_XOR_B32_e32 ${w.use('scalar')}, ${w.use()}, ${EXEC}`,
  (w) => `${w.def()} = nofpexcept V_MUL_F32_e32 ${w.use()}, ${w.use()}, ${FLOAT}`,
  (w) => `${w.def()} = ${w.oneOf(['nofpexcept ', ''])}V_RCP_F32_e32 ${w.use()}, ${FLOAT}`,
  (w) => `${w.def('vector', 2)} = V_LSHRREV_B64_e64 ${w.use()}, ${w.use('vector', 2)}, ${EXEC}`,
  (w) => `${w.def()} = COPY ${w.use()}`,
  (w) => `${w.def('vector', 2)} = COPY ${w.use('vector', 2)}`,
  (w) => `${w.def('scalar')} = S_MOV_B32 ${w.pick(8)}`,
  (w) => `${w.def('scalar')} = S_ADD_I32 ${w.use('scalar')}, 1, implicit-def dead ${w.clobber('$scc')}`,
  compareScalar,
  reading('$scc', compareScalar, (w) => `${w.def('scalar')} = S_CSELECT_B32 ${w.use('scalar')}, 0, implicit $scc`),
  passArgument,
  reading(ARGUMENT, passArgument, (w) => `${w.def()} = COPY ${ARGUMENT}`),
];

const MEMORY: readonly Template[] = [
  (w) => load(w, w.def(), 1),
  (w) => load(w, w.def('vector', 2), 2),
  (w) => load(w, w.def('vector', 4), 4),
  (w) => store(w, w.use(), 1),
  (w) => store(w, w.use('vector', 2), 2),
  (w) => store(w, w.use('vector', 4), 4),
  (w) => {
    const { pointer, offset, memOperand } = w.access('load', ['local'], 4);
    return `${w.def()} = DS_READ_B32_gfx9 ${pointer}, ${offset}, 0, ${EXEC} :: ${memOperand}`;
  },
  (w) => {
    const { pointer, offset, memOperand } = w.access('store', ['local'], 4);
    return `DS_WRITE_B32_gfx9 ${pointer}, ${w.use()}, ${offset}, 0, ${EXEC} :: ${memOperand}`;
  },
  (w) => {
    const { pointer, offset, memOperand } = w.access('load', ['constant'], 4);
    return `${w.def('scalar')} = S_LOAD_DWORD_IMM ${pointer}, ${offset}, 0 :: ${memOperand}`;
  },
];

const hint: Template = (w) =>
  w.oneOf([
    `SCHED_BARRIER ${w.oneOf(HINT_MASKS)}`,
    `SCHED_GROUP_BARRIER ${w.oneOf(HINT_MASKS.slice(1))}, ${1 + w.pick(3)}, ${w.pick(2)}`,
    `IGLP_OPT ${w.oneOf([0, 2, 3])}`,
  ]);

const exportValue: Template = (w) => {
  const value = w.use();
  return `EXP ${w.oneOf(EXPORT_TARGETS)}, ${value}, ${value}, ${value}, ${value}, 0, 0, 15, ${EXEC}`;
};

const multiplyMatrices: Template = (w) => {
  const [a, b, sum] = [w.use(), w.use(), w.use('vector', 4)];
  return `${w.def('vector', 4)} = V_MFMA_F32_4X4X1F32_vgprcd_e64 ${a}, ${b}, ${sum}, 0, 0, 0, ${FLOAT}`;
};

const clause: Template = (w) => {
  const results = [w.def(), w.def()];
  const members = results.map((result) => load(w, result, 1, ['shared']));
  const defs = [...new Set(results)].map((result) => `implicit-def ${result}`).join(', ');
  return `BUNDLE ${defs}, implicit ${physical('vector', POINTERS.shared, 2)}, ${EXEC} {\n  ${members.join('\n  ')}\n}`;
};

/** For gfx900 and later. */
export function gcnDialect(target: Target, postRa: boolean): Dialect {
  const isCompute = target.features.has('gfx90a-insts');
  const [vcc, writeExec] =
    target.gcn?.wavefrontSize === 32 ? ['$vcc_lo', '$exec_lo = S_MOV_B32'] : ['$vcc', '$exec = S_MOV_B64'];
  const compareVector: Template = (w) => {
    w.set(vcc);
    return `V_CMP_LT_I32_e32 ${w.use()}, ${w.use()}, implicit-def $vcc, ${EXEC}`;
  };
  const select: Template = reading(
    vcc,
    compareVector,
    (w) => `${w.def()} = V_CNDMASK_B32_e64 0, ${w.use()}, 0, ${w.use()}, ${vcc}, ${EXEC}`,
  );
  const fence: Template = (w) =>
    w.oneOf(['S_BARRIER', 'ATOMIC_FENCE 4, 1', 'ATOMIC_FENCE 4, 2', 'S_SETPRIO 1', `${writeExec} -1`]);
  const regClass = (file: File, width: number) => {
    if (file === 'scalar') return `sgpr_${32 * width}`;
    return width === 1 ? 'vgpr_32' : `vreg_${32 * width}${isCompute ? '_align2' : ''}`;
  };

  return {
    templates: [
      ...ARITHMETIC,
      ...MEMORY,
      compareVector,
      select,
      fence,
      hint,
      isCompute ? multiplyMatrices : exportValue,
      ...(postRa ? [clause] : []),
    ],
    scenes: divergentScenes(target.gcn?.wavefrontSize ?? 64, (w, value) => store(w, value, 1)),
    tupleWidths: [2, 4],
    valueRegisters: { vector: { first: 0, count: 12 }, scalar: { first: 8, count: 4 } },
    regClass,
    physical,
    pointer(place) {
      const file = place === 'constant' ? 'scalar' : 'vector';
      const width = place === 'local' ? 1 : 2;
      return { register: physical(file, POINTERS[place], width), regClass: regClass(file, width) };
    },
    addressSpace: (place) => ({ local: 3, constant: 4 })[place as string] ?? 1,
    constant: (result, value) => `${result} = V_MOV_B32_e32 ${value}, ${EXEC}`,
    consume: (w, value) => store(w, value, 1),
    ballast: (w, result) => load(w, result, 4, ['own']),
    ballastWidth: 4,
    branch: (w, block) => `S_CBRANCH_SCC1 ${block}, implicit ${w.get('$scc', compareScalar)}`,
    exit: 'S_ENDPGM 0',
  };
}
