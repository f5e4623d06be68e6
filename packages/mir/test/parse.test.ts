import { describe, expect, test } from 'vitest';
import { parseMir, printInstr, RegFlag, sourceLocation } from '../src/index.js';
import { mirOf, parseFunction, parseInstr } from './support.js';

const { def, implicit, dead, kill, undef, earlyClobber, renamable, internal } = RegFlag;

describe('instructions', () => {
  test('registers keep their flags, parts, classes and ties', () => {
    const fn = parseFunction(`bb.0:
  undef %3.sub0:vreg_64, dead early-clobber %c:sreg_64 = nsw nofpexcept OP killed %1.sub1(p4), %3(tied-def 0), renamable $v0, _, implicit-def dead $scc`);
    const [instr] = fn.blocks[0].instructions;
    expect(instr).toMatchObject({ opcode: 'OP', flags: ['nsw', 'nofpexcept'], line: 5 });
    expect(instr.operands).toMatchObject([
      { flags: def | undef, virtualReg: 0, subReg: 'sub0' },
      { flags: def | dead | earlyClobber, virtualReg: 1 },
      { flags: kill, virtualReg: 2, subReg: 'sub1', tiedTo: -1 },
      { flags: 0, virtualReg: 0, tiedTo: 0 },
      { flags: renamable, virtualReg: -1, name: 'v0' },
      { name: 'noreg' },
      { flags: def | implicit | dead, name: 'scc' },
    ]);
    expect(fn.virtualRegisters).toEqual([
      { name: '3', regClass: 'vreg_64' },
      { name: 'c', regClass: 'sreg_64' },
      { name: '1', regClass: '' },
    ]);
  });

  test.each([
    ['-17', { kind: 'immediate', value: -17, name: '' }],
    ['9223372036854775807', { kind: 'immediate', value: 2 ** 63, name: '9223372036854775807' }],
    ['1 /* sideeffect, attdialect */', { kind: 'immediate', value: 1 }],
    ['target-flags(aarch64-pageoff, aarch64-nc) @g + 8', { kind: 'global', name: 'g', value: 8 }],
    ['@"caf\\C3\\A9, x" - 4', { kind: 'global', name: 'café, x', value: -4 }],
    ['%bb.0.entry', { kind: 'block', value: 0 }],
    ['csr_64', { kind: 'registerMask', name: 'csr_64' }],
    ['CustomRegMask($x0,$x1)', { kind: 'registerMask', name: 'CustomRegMask($x0,$x1)' }],
    ...[
      '&"nop ; a, b"',
      '&memcpy',
      '%subreg.sub0',
      '%const.0 + 4',
      '%jump-table.1',
      'i64 -1',
      'double 1.500000e+100',
      'half 0xH3C00',
      '<mcsymbol .Ltmp0>',
      'intrinsic(@llvm.trap)',
      'shufflemask(1, undef)',
      'blockaddress(@f, %ir-block."a,b")',
      '!DIExpression(DW_OP_plus_uconst, 4)',
      '!12',
      '.id0_VALU_DEP_1',
    ].map((text) => [text, { kind: 'other', name: text }]),
  ])('the operand %s', (text, operand) => {
    expect(parseInstr(`OP ${text}, 7`).operands).toMatchObject([operand, { value: 7 }]);
  });

  test('annotations are not operands', () => {
    const line = 'OP 1, pre-instr-symbol <mcsymbol a>, debug-instr-number 2, debug-location !3 :: (load (s8))';
    const instr = parseInstr(`${line} ; note`);
    expect([instr.operands.length, instr.memOperands.length, printInstr(instr)]).toEqual([1, 1, line]);
    expect(parseInstr('frame-setup CFI_INSTRUCTION offset $w30, -16').operands).toHaveLength(1);
  });

  test('a bundle is one instruction', () => {
    const { instructions } = parseFunction('bb.0:\n  BUNDLE {\n    $a = A\n    ; note\n    B internal $a\n  }\n  C')
      .blocks[0];
    expect(instructions.map((instr) => instr.opcode)).toEqual(['BUNDLE', 'C']);
    expect(instructions[0].bundled).toMatchObject([{ opcode: 'A' }, { line: 8, operands: [{ flags: internal }] }]);
  });
});

describe('memory operands', () => {
  const options = {
    keys: `fixedStack:
  - { id: 0, offset: 8, size: 4, isImmutable: true }
stack:
  - { id: 0, name: a b, size: 4 }
  - { id: 1, type: spill-slot, size: 4 }`,
    ir: 'target triple = "amdgcn"\n@g = global i32 0\ndefine void @f(ptr addrspace(3) %p) {\n  ret void\n}',
  };

  test.each([
    ['load (s1)', { isLoad: true, isStore: false, size: 1, value: undefined, isOrdered: false }],
    ['store (<3 x s32>) into %ir.p + 4, basealign 16', { size: 12, offset: 4, align: 4, addressSpace: 3 }],
    ['load (p3) from @g', { size: 4, value: { name: '@g', opcode: 'variable' } }],
    ['load (<vscale x 4 x s32>) from unknown-address + 8', { size: undefined, offset: 8, pseudo: undefined }],
    ['volatile store unknown-size, addrspace 5', { size: undefined, isOrdered: true, addressSpace: 5 }],
    ['load unordered (s32)', { ordering: 'unordered', isOrdered: false }],
    ['load store syncscope("agent") acq_rel monotonic (s32) on %ir.p', { syncScope: 'agent', ordering: 'acq_rel' }],
    ['"amdgpu-noclobber" invariant load 4 from got', { targetFlags: ['amdgpu-noclobber'], isInvariant: true, size: 4 }],
    ['load (s8) from `ptr getelementptr (i8, ptr @g, i64 1)`', { value: { opcode: 'getelementptr' } }],
    ['load (s32) from %fixed-stack.0', { pseudo: { isConstant: true, isAliased: false, mayAliasIr: true } }],
    ['load (s32) from %stack.0.a b + 2', { offset: 2, pseudo: { isAliased: true, mayAliasIr: true } }],
    ['store (s32) into %stack.1', { pseudo: { isConstant: false, isAliased: false, mayAliasIr: false } }],
    ['load (s32) from constant-pool', { pseudo: { isConstant: true, mayAliasIr: false } }],
    ['store (s32) into custom "GWSResource"', { pseudo: { isAliased: true } }],
  ])('(%s)', (text, access) => {
    expect(parseInstr(`OP :: (${text})`, options).memOperands).toMatchObject([access]);
  });

  test('fixed objects have negative frame indices', () => {
    const fn = parseFunction('bb.0:\n  OP %fixed-stack.0, %stack.1', options);
    expect(fn.blocks[0].instructions[0].operands.map(({ value }) => value)).toEqual([-1, 1]);
    expect(fn.frameObject(-1)).toMatchObject({ offset: 8, size: 4, isFixed: true });
  });
});

describe('functions', () => {
  test('successors are indices, listed or named by operands', () => {
    const { blocks } = parseFunction(`bb.7.entrée (align 16):
  successors: %bb.2(0x80000000); %bb.2(100.00%)
  liveins: $x0, $q0_q1:0x0000000000000003
bb.2.x:y z (landing-pad):
  %0:gpr = PHI %0, %bb.2
  Bcc 1, %bb.7`);
    expect(blocks).toMatchObject([
      { number: 7, successors: [1], mayFallThrough: false, liveIns: [{ name: 'x0' }, { name: 'q0_q1', lanes: 3n }] },
      { number: 2, successors: [0], mayFallThrough: true },
    ]);
  });

  test.each([
    ["  - { id: 5, class: a, preferred-register: '%9' }\n  - { id: 6, class: a }\n  - { id: 9, class: b }"],
    ["  - { class: a, id: 5, preferred-register: '%9' }\n  # note\n  - id: 6\n    class: a\n  - { id: 9, class: b }"],
  ])('virtual registers are numbered by first mention, hints and live-ins included', (list) => {
    const keys = `registers:\n${list}\nliveins:\n  - { reg: '$x0', virtual-reg: '%2' }`;
    const { virtualRegisters } = parseFunction('bb.0:\n  %1:c = OP %2:d, %9', { keys });
    expect(virtualRegisters.map(({ name, regClass }) => name + regClass)).toEqual(['5a', '9b', '6a', '2d', '1c']);
  });

  test('register numbers may be far apart', () => {
    const { operands } = parseInstr('OP %1, %4000000000, %100, %1, %4000000000, %100');
    expect(operands.map(({ virtualReg }) => virtualReg)).toEqual([0, 1, 2, 0, 1, 2]);
  });

  test('the IR gives attributes, the convention and the order of scopes', () => {
    const ir = `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f(
    ptr %p) "own"="1" #0 {
  fence syncscope("workgroup") release
  ret void
}
attributes #0 = { nounwind memory(none) "target-cpu"="gfx90a" "bare" }`;
    const fn = parseFunction('bb.0:\n  OP :: (load syncscope("agent") acquire (s32) from %ir.p)', { ir });
    expect(fn).toMatchObject({ triple: 'amdgcn-amd-amdhsa', callingConvention: 'amdgpu_kernel' });
    expect(Object.fromEntries(fn.attributes)).toEqual({
      own: '1',
      nounwind: '',
      memory: 'none',
      'target-cpu': 'gfx90a',
      bare: '',
    });
    expect(fn.syncScopes).toEqual(['singlethread', '', 'workgroup', 'agent']);
  });

  test('source locations come from numbered and inline metadata', () => {
    const ir = `!1 = !DIFile(filename: "caf\\C3\\A9.c", directory: "/")
!2 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1)
!3 = !DILocation(line: 7, column: 3, scope: !2)`;
    const locations = ['!3', '!DILocation(line: 9, scope: !2)', '!DILocation(line: 0, scope: !2)'];
    const fn = parseFunction(`bb.0:\n${locations.map((it) => `  OP debug-location ${it}\n`).join('')}  OP`, { ir });
    expect(fn.blocks[0].instructions.map((instr) => sourceLocation(fn, instr))).toEqual([
      { file: 'café.c', line: 7, column: 3 },
      { file: 'café.c', line: 9, column: 0 },
      undefined,
      undefined,
    ]);
  });
});

describe('bad input', () => {
  const block = (line, options) => mirOf(`bb.0:\n  ${line}`, options);

  test.each([
    ['', 1, 'the file is empty'],
    ['# RUN: llc\n---\n...\n', 1, 'the file is empty'],
    ['\ndefine void @f() {\n  ret void\n}', 2, 'this is LLVM IR, not MIR: make MIR from it with `llc'],
    ['--- |\n  declare void @f()\n...\n', 1, 'IR but no machine function'],
    ['BC\ufffd\ufffd5\x14\0\0', 1, 'this is LLVM bitcode'],
    ['\t.text\nf:\n\tret\n', 1, 'this is assembly'],
    ['# Machine code for function f: NoPHIs\nbb.0:\n', 1, 'this is a debug dump'],
    ['-\0-\0-\0\n\0', 1, 'save MIR as UTF-8'],
    ['just words', 1, 'expected a machine function'],
    ['---\nbody: |\n  bb.0:\n', 2, 'has no name'],
    ['---\nname: f\nbody:\n  bb.0:\n', 3, "write 'body: |'"],
    [mirOf('bb.0:') + mirOf('bb.0:'), 7, "'f' is defined twice"],
    [mirOf('bb.0:', { keys: 'registers:\n  - { id: 0, class: a }\nstack: [\n  }' }), 6, 'not valid YAML'],
    [mirOf('bb.0:', { keys: `a: ${'['.repeat(100_000)}` }), 3, 'nesting'],
    [mirOf('bb.0:', { keys: 'registers:\n  - { id: 0, class: a }\n  - { id: 0, class: a }' }), 5, '%0 is listed twice'],
    [mirOf('bb.0:', { keys: "liveins:\n  - { reg: '%x8' }" }), 4, 'write $x8'],
    [block('liveins: %x8'), 5, 'write $x8'],
    [block('%0:gpr64 = COPY %x8'), 5, 'in the syntax of LLVM 6 and earlier: write $x8'],
    [mirOf('OP'), 4, "expected a label such as 'bb.0:'"],
    [mirOf('bb.0:\nbb.0:'), 5, 'bb.0 is defined twice'],
    [block('%0:a OP'), 5, "expected '=', but found 'OP'"],
    [block('%0:a ='), 5, 'expected an opcode, but the line ends'],
    [block('OP %0 %1'), 5, "expected ',' or the end of the line, but found '%1'"],
    [block('OP killed 1'), 5, "expected a register, but found '1'"],
    [block('OP dead %0'), 5, "a use cannot be 'dead'"],
    [block('%0:a = OP %0:b'), 5, '%0 is b here but a earlier'],
    [block('B %bb.3'), 5, '%bb.3 is not a block'],
    [block('OP %stack.0'), 5, "add it to the 'stack' list"],
    [block('OP &"open'), 5, 'this string is not closed'],
    [block('OP :: (lod (s32))'), 5, "expected 'load' or 'store', but found 'lod'"],
    [block('OP :: (load (s32) into %ir.p)'), 5, "expected 'from'"],
    [block('OP :: (load (s32) from %ir.q)', { ir: 'define void @f() { ret void }' }), 8, '%ir.q is not a value'],
    [block('BUNDLE {\n    A\nbb.1:'), 5, 'this bundle is not closed'],
    [block('A\n  liveins: $x0'), 6, "'liveins:' must come before"],
    [block('# CHECK: A'), 5, "starts with ';'"],
  ])('%#: line $1, $2', (text, line, cause) => {
    const message = expect.stringContaining(cause);
    expect(() => parseMir(text, { file: 'f.mir' })).toThrow(
      expect.objectContaining({ name: 'MirError', line, message }),
    );
    expect(() => parseMir(text, { file: 'f.mir' })).toThrow(`f.mir:${line}: `);
  });
});
