/** Draws from a seeded xorshift sequence. */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 8) % limit;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const CLASSES = {
  v: ['vgpr_32', 'vgpr', 1, 8],
  v2: ['vreg_64_align2', 'vgpr', 2, 32],
  v4: ['vreg_128_align2', 'vgpr', 4, 64],
  a4: ['areg_128_align2', 'agpr', 4, 0],
  s: ['sreg_32_xm0_xexec', 'sgpr', 1, 16],
  s4: ['sgpr_128', 'sgpr', 4, 48],
};
const PHYSICAL_POOL = 12;

/** Writes one function of MIR. Each instruction that may have one gets a serial number, for `ordersIn`. */
export function functionWriter({ phase = 'pre-ra' } = {}) {
  const lines = [];
  const classes = [];
  const used = {};
  const reg = (kind) => {
    const [regClass, file, width, base] = CLASSES[kind];
    if (phase === 'pre-ra') return `%${classes.push(regClass) - 1}`;
    used[kind] = (used[kind] ?? -1) + 1;
    const first = base + (used[kind] % PHYSICAL_POOL) * width;
    return `$${Array.from({ length: width }, (_, i) => file + (first + i)).join('_')}`;
  };
  let serial = 0;
  const emit = (text, memory) => {
    const number = /IMPLICIT_DEF|^SCHED_|^IGLP_/.test(text) ? '' : `, debug-instr-number ${++serial}`;
    lines.push(`${text}${number}${memory ? ` :: (${memory})` : ''}`);
  };
  return {
    reg,
    emit,
    /** Emits a definition of a new register, and returns the register. */
    def(kind, text, memory) {
      const result = reg(kind);
      emit(`${result} = ${text}`, memory);
      return result;
    },
    bundle(head, members) {
      emit(head);
      lines.push(`${lines.pop()} {`, ...members.map((member) => `  ${member}`), '}');
    },
    finish(name, liveOut = []) {
      emit(['S_ENDPGM 0', ...liveOut.map((live) => `implicit ${live}`)].join(', '));
      const registers = classes.map((regClass, id) => `{ id: ${id}, class: ${regClass} }`).join(', ');
      const body = lines.map((line) => `    ${line}\n`).join('');
      const header = `name: ${name}\ntracksRegLiveness: true\nisSSA: false\nregisters: [${registers}]`;
      return `---\n${header}\nbody: |\n  bb.0:\n${body}...\n`;
    },
  };
}

const LABEL = /debug-instr-number (\d+)|(%\d+|\$\w+)\S* = IMPLICIT_DEF|^ {4}(?:SCHED_\w+|IGLP_OPT) (.*)/gm;

/** For each function of MIR text, its instructions in order: by serial number, undefined register or hint operands. */
export function ordersIn(mir) {
  return mir
    .split(/^name: +/m)
    .slice(1)
    .map((text) => {
      const labels = [...text.matchAll(LABEL)].map(([, serial, reg, hint]) => serial ?? reg ?? `[${hint}]`);
      return `${text.slice(0, text.indexOf('\n'))}: ${labels.join(' ')}`;
    });
}
