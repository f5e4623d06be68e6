import { type Dialect, reading, type Template, type Writer } from './dialect.js';
import { type Place, GLOBAL as WRITABLE } from './pointers.js';

const READABLE: readonly Place[] = [...WRITABLE, 'constant'];
const WORD_BYTES = 8;

/** What the CPUs have in common: one file of 64-bit registers, one address space, and no lanes. */
function cpuDialect(
  registers: readonly string[],
  regClass: string,
  load: (writer: Writer, result: string) => string,
  store: (writer: Writer, value: string) => string,
  rest: Pick<Dialect, 'templates' | 'constant' | 'branch' | 'exit'>,
): Dialect {
  const values = { first: READABLE.length, count: registers.length - READABLE.length };
  const loadValue: Template = (w) => load(w, w.def());
  const storeValue: Template = (w) => store(w, w.use());
  return {
    ...rest,
    templates: [
      (w) => rest.constant(w.def(), w.pick(8)),
      (w) => `${w.def()} = COPY ${w.use()}`,
      loadValue,
      loadValue,
      storeValue,
      storeValue,
      ...rest.templates,
    ],
    tupleWidths: [],
    valueRegisters: { vector: values, scalar: values },
    regClass: () => regClass,
    physical: (_file, index) => `$${registers[index]}`,
    pointer: (place) => ({ register: `$${registers[READABLE.indexOf(place)]}`, regClass }),
    addressSpace: () => 0,
    consume: store,
    ballast: load,
    ballastWidth: 1,
  };
}

export function aarch64Dialect(): Dialect {
  const compare: Template = (w) => `${w.def()} = SUBSXri ${w.use()}, ${w.pick(8)}, 0, implicit-def ${w.set('$nzcv')}`;
  const passArgument: Template = (w) => `${w.set('$x14')} = COPY ${w.use()}`;
  const load = (w: Writer, result: string) => {
    const { pointer, offset, memOperand } = w.access('load', READABLE, WORD_BYTES);
    return `${result} = LDRXui ${pointer}, ${offset / WORD_BYTES} :: ${memOperand}`;
  };
  const store = (w: Writer, value: string) => {
    const { pointer, offset, memOperand } = w.access('store', WRITABLE, WORD_BYTES);
    return `STRXui ${value}, ${pointer}, ${offset / WORD_BYTES} :: ${memOperand}`;
  };
  const registers = Array.from({ length: 14 }, (_, index) => `x${index}`);
  return cpuDialect(registers, 'gpr64common', load, store, {
    templates: [
      (w) => `${w.def()} = ADDXrr ${w.use()}, ${w.use()}`,
      (w) => `${w.def()} = MADDXrrr ${w.use()}, ${w.use()}, ${w.oneOf(['$xzr', w.use()])}`,
      (w) => `${w.def()} = ADDSXrr ${w.use()}, ${w.use()}, implicit-def dead ${w.clobber('$nzcv')}`,
      compare,
      reading('$nzcv', compare, (w) => `${w.def()} = CSELXr ${w.use()}, ${w.use()}, 1, implicit $nzcv`),
      passArgument,
      reading('$x14', passArgument, (w) => `${w.def()} = COPY $x14`),
      (w) => w.oneOf(['DMB 11', 'ISB 15']),
    ],
    constant: (result, value) => `${result} = MOVZXi ${value}, 0`,
    branch: (w, block) => `Bcc 1, ${block}, implicit ${w.get('$nzcv', compare)}`,
    exit: 'RET undef $lr',
  });
}

export function x86Dialect(): Dialect {
  const compare: Template = (w) => `CMP64rr ${w.use()}, ${w.use()}, implicit-def ${w.set('$eflags')}`;
  const passArgument: Template = (w) => `${w.set('$rax')} = COPY ${w.use()}`;
  const inPlace = (w: Writer, opcode: string) => {
    const register = w.use();
    return `${register} = ${opcode} ${register}, ${w.use()}`;
  };
  const load = (w: Writer, result: string) => {
    const { pointer, offset, memOperand } = w.access('load', READABLE, WORD_BYTES);
    return `${result} = MOV64rm ${pointer}, 1, $noreg, ${offset}, $noreg :: ${memOperand}`;
  };
  const store = (w: Writer, value: string) => {
    const { pointer, offset, memOperand } = w.access('store', WRITABLE, WORD_BYTES);
    return `MOV64mr ${pointer}, 1, $noreg, ${offset}, $noreg, ${value} :: ${memOperand}`;
  };
  const registers = ['rdi', 'rsi', 'rdx', 'rcx', 'rbx', 'r8', 'r9', 'r10', 'r11', 'r12', 'r13', 'r14', 'r15'];
  return cpuDialect(registers, 'gr64_nosp', load, store, {
    templates: [
      (w) => `${w.def()} = LEA64r ${w.use()}, 1, ${w.use()}, 0, $noreg`,
      (w) => `${inPlace(w, w.oneOf(['ADD64rr', 'IMUL64rr']))}, implicit-def dead ${w.clobber('$eflags')}`,
      compare,
      reading('$eflags', compare, (w) => `${inPlace(w, 'CMOV64rr')}, 5, implicit $eflags`),
      passArgument,
      reading('$rax', passArgument, (w) => `${w.def()} = COPY $rax`),
      (w) => w.oneOf(['MFENCE', 'ENDBR64']),
    ],
    constant: (result, value) => `${result} = MOV64ri32 ${value}`,
    branch: (w, block) => `JCC_1 ${block}, 5, implicit ${w.get('$eflags', compare)}`,
    exit: 'RET 0',
  });
}

/** Two masked additions, of which each needs its mask in `$v0`. */
const maskedVectors: Template = (w) => {
  const [source, sum] = [w.fresh(), w.fresh()];
  const masked = (mask: string): string[] => [
    `${mask}:vr = PseudoVMSEQ_VX_M1 ${source}, ${w.use()}, 4, 6`,
    `$v0 = COPY ${mask}`,
    `${sum}:vrnov0 = PseudoVADD_VV_M1_MASK ${sum}, ${sum}, ${sum}, $v0, 4, 6, 1`,
  ];
  const first = [source, sum].map((name) => `${name}:vrnov0 = PseudoVMV_V_X_M1 undef ${name}, ${w.use()}, 4, 6, 0`);
  return [...first, ...masked(w.fresh()), ...masked(w.fresh()), `${w.def()} = PseudoVMV_X_S ${sum}, 6`].join('\n');
};

export function riscvDialect(hasVectors: boolean): Dialect {
  const passArgument: Template = (w) => `${w.set('$x5')} = COPY ${w.use()}`;
  const load = (w: Writer, result: string) => {
    const { pointer, offset, memOperand } = w.access('load', READABLE, WORD_BYTES);
    return `${result} = LD ${pointer}, ${offset} :: ${memOperand}`;
  };
  const store = (w: Writer, value: string) => {
    const { pointer, offset, memOperand } = w.access('store', WRITABLE, WORD_BYTES);
    return `SD ${value}, ${pointer}, ${offset} :: ${memOperand}`;
  };
  const registers = Array.from({ length: 17 }, (_, index) => `x${10 + index}`);
  return cpuDialect(registers, 'gpr', load, store, {
    templates: [
      (w) => `${w.def()} = ${w.oneOf(['ADD', 'SLTU', 'MUL', 'DIVU'])} ${w.use()}, ${w.oneOf(['$x0', w.use()])}`,
      (w) => `${w.def()} = ${w.oneOf(['ADDI', 'SLLI', 'SRLI'])} ${w.use()}, ${w.oneOf([1, 32])}`,
      (w) => `${w.def()} = LUI ${w.pick(8)}`,
      passArgument,
      reading('$x5', passArgument, (w) => `${w.def()} = COPY $x5`),
      () => 'FENCE 3, 3',
      ...(hasVectors ? [maskedVectors] : []),
    ],
    constant: (result, value) => `${result} = ADDI $x0, ${value}`,
    branch: (w, block) => `BNE ${w.use()}, $x0, ${block}`,
    exit: 'PseudoRET implicit undef $x1',
  });
}
