import { dice } from '../recorded/writer.js';

const VALU = 'implicit $exec';

/**
 * A random function of several blocks whose pressure lies near a step of occupancy or the end of a register file, with
 * cheap values that are read far from where they are made.
 */
function pressuredBody(draw, hasMfma) {
  const classes = [];
  const lines = [];
  const reg = (regClass) => `%${classes.push(regClass) - 1}`;
  const emit = (text, memory) => lines.push(`    ${text}${memory ? ` :: (${memory})` : ''}`);
  const def = (regClass, text, memory) => {
    const result = reg(regClass);
    emit(`${result} = ${text}`, memory);
    return result;
  };
  const take = (pool, spare) => (pool.length > spare ? pool.splice(draw.below(pool.length), 1)[0] : draw.pick(pool));

  lines.push('  bb.0:', '    liveins: $vgpr0_vgpr1, $vgpr2, $sgpr4_sgpr5, $sgpr6');
  const address = def('vreg_64_align2', 'COPY $vgpr0_vgpr1');
  const table = def('sgpr_64', 'COPY $sgpr4_sgpr5');
  const counter = def('vgpr_32', 'COPY $vgpr2');
  const vectors = [counter];
  const scalars = [def('sreg_32', 'COPY $sgpr6')];
  const cheap = [];
  const vectorGoal = draw.pick([8, 18, 24, 30, 44, 58, 76, 120, 250]);
  const scalarGoal = draw.pick([3, 3, 3, 70, 95]);
  const vector = () => take(vectors, vectorGoal);
  const lanes = (tuple, count) =>
    Array.from({ length: count }, (_, i) => `${tuple}.sub${i}`).filter(() => draw.below(6));
  const offset = () => draw.below(16) * 16;

  const makers = [
    () =>
      vectors.push(def('vgpr_32', `GLOBAL_LOAD_DWORD ${address}, ${offset()}, 0, ${VALU}`, 'load (s32), addrspace 1')),
    () => {
      const text = `GLOBAL_LOAD_DWORDX4 ${address}, ${offset()}, 0, ${VALU}`;
      vectors.push(...lanes(def('vreg_128_align2', text, 'load (s128), addrspace 1'), 4));
    },
    () =>
      vectors.push(def('vgpr_32', `DS_READ_B32_gfx9 ${counter}, ${offset()}, 0, ${VALU}`, 'load (s32), addrspace 3')),
    () => cheap.push(def('vgpr_32', `V_MOV_B32_e32 ${draw.below(99)}, ${VALU}`)),
    () => cheap.push(def('vgpr_32', `V_NOT_B32_e32 ${draw.pick(vectors)}, ${VALU}`)),
    () => cheap.push(def('sreg_32', `S_MOV_B32 ${draw.below(60)}`)),
  ];
  const loadScalars = () => {
    const text = `S_LOAD_DWORDX4_IMM ${table}, ${offset()}, 0`;
    scalars.push(...lanes(def('sgpr_128', text, 'dereferenceable invariant load (s128), addrspace 4'), 4));
  };
  const users = [
    () => vectors.push(def('vgpr_32', `V_XOR_B32_e32 ${vector()}, ${vector()}, ${VALU}`)),
    () => vectors.push(def('vgpr_32', `V_MUL_LO_U32_e64 ${take(scalars, scalarGoal)}, ${vector()}, ${VALU}`)),
    () => emit(`GLOBAL_STORE_DWORD ${address}, ${vector()}, ${offset()}, 0, ${VALU}`, 'store (s32), addrspace 1'),
    () => emit(`${counter} = V_XOR_B32_e32 ${vector()}, ${counter}, ${VALU}`),
    () => scalars.push(def('sreg_32', `S_ADD_I32 ${take(scalars, scalarGoal)}, 1, implicit-def dead $scc`)),
    () => {
      const pair = reg('vreg_64_align2');
      emit(`undef ${pair}.sub0 = V_XOR_B32_e32 ${vector()}, ${vector()}, ${VALU}`);
      emit(`${pair}.sub1 = COPY ${draw.below(2) ? `${pair}.sub0` : vector()}`);
      emit(`DS_WRITE_B64_gfx9 ${counter}, ${pair}, ${offset()}, 0, ${VALU}`, 'store (s64), addrspace 3');
    },
    () => {
      emit(`V_CMP_LT_U32_e32 ${vector()}, ${vector()}, implicit-def $vcc, ${VALU}`);
      vectors.push(def('vgpr_32', `V_CNDMASK_B32_e32 0, ${vector()}, implicit $vcc, ${VALU}`));
    },
    () => {
      if (!hasMfma) return;
      const text = `V_MFMA_F32_16X16X4F32_e64 ${vector()}, ${vector()}, 0, 0, 0, 0, implicit $mode, ${VALU}`;
      vectors.push(def('vgpr_32', `COPY ${def('areg_128_align2', text)}.sub1`));
    },
  ];

  const blockCount = 2 + draw.below(3);
  for (let block = 0; block < blockCount; block++) {
    const isLoop = block > 0 && draw.below(3) === 0;
    if (block > 0) lines.push(`  bb.${block}:`);
    const waiting =
      block === 0 ? [] : cheap.splice(0, block === blockCount - 1 ? cheap.length : draw.below(cheap.length + 1));
    for (let step = 4 + draw.below(30) + (block === 0 ? vectorGoal + scalarGoal / 3 : 0); step > 0; step--) {
      if (scalars.length < scalarGoal && draw.below(2)) loadScalars();
      else draw.pick(vectors.length < vectorGoal || draw.below(4) === 0 ? makers : users)();
      if (draw.below(60) === 0) emit('SCHED_BARRIER 0');
    }
    for (const value of waiting) emit(`${counter} = V_XOR_B32_e32 ${value}, ${counter}, ${VALU}`);
    if (isLoop) emit(`S_CBRANCH_EXECNZ %bb.${block}, ${VALU}`);
  }
  lines.push(`  bb.${blockCount}:`);
  const left = [...vectors, ...scalars];
  while (left.length > 0) emit(['S_NOP 0', ...left.splice(0, 12).map((live) => `implicit ${live}`)].join(', '));
  emit('S_ENDPGM 0');
  return { classes, lines };
}

/** A module of such functions, with various attributes. */
export function pressuredModule(seeds, { cpu, dynamicVgprs = false }) {
  const definitions = [];
  const functions = seeds.map((seed) => {
    const draw = dice(seed);
    const { classes, lines } = pressuredBody(draw, /gfx9(08|0a|42)/.test(cpu));
    const attributes = [
      `"amdgpu-flat-work-group-size"="1,${draw.pick([64, 256, 256, 1024])}"`,
      draw.pick(['', '', '', '"amdgpu-waves-per-eu"="4,6"', '"amdgpu-waves-per-eu"="8"', '"amdgpu-num-vgpr"="40"']),
      dynamicVgprs ? '"amdgpu-dynamic-vgpr-block-size"="32"' : '',
    ];
    definitions.push(`  define amdgpu_kernel void @f${seed}() ${attributes.join(' ')} { ret void }\n`);
    const info = `isEntryFunction: true, memoryBound: ${draw.below(4) === 0}, ldsSize: ${draw.pick([0, 0, 0, 12288])}`;
    const registers = classes.map((regClass, id) => `  - { id: ${id}, class: ${regClass} }\n`).join('');
    const header = `name: f${seed}\ntracksRegLiveness: true\nisSSA: false\nmachineFunctionInfo: { ${info}, occupancy: 0 }`;
    return `---\n${header}\nregisters:\n${registers}body: |\n${lines.join('\n')}\n...\n`;
  });
  return `--- |\n${definitions.join('')}...\n${functions.join('')}`;
}

/** For each function: its name, its occupancy, and its blocks and instructions without classes and memory operands. */
export function resultsIn(mir) {
  const line = /^ {2}bb\.\d+|^ {4}(?!liveins|successors)\S.*/gm;
  return mir
    .split(/^name: +/m)
    .slice(1)
    .map((text) => ({
      name: text.slice(0, text.indexOf('\n')),
      occupancy: Number(/occupancy: +(\d+)/.exec(text)[1]),
      order: text
        .slice(text.indexOf('body:'))
        .match(line)
        .map((each) => each.replace(/ :: .*|:\w+|_lo\b/g, '').trim()),
    }));
}
