const range = (count) => Array.from({ length: count }, (_, index) => index);

const divide = (dividend, divisor) => [
  `$eax = COPY ${dividend}`,
  'CDQ implicit-def $eax, implicit-def $edx, implicit $eax',
  `IDIV32r ${divisor}, implicit-def $eax, implicit-def $edx, implicit-def dead $eflags, implicit $eax, implicit $edx`,
];
const load = (reg, slot) => `${reg}:gr32 = MOV32rm $rip, 1, $noreg, ${4 * slot}, $noreg :: (load (s32))`;
const store = (reg, slot) => `MOV32mr $rip, 1, $noreg, ${4 * slot}, $noreg, ${reg} :: (store (s32))`;

/** Hand-written blocks, each with the order that llc 22 gives it, as places in the input. */
export const CPU_CASES = [
  {
    name: 'both results of a division are copied out in order',
    cpu: 'btver2',
    instrs: [
      load('%0', 0),
      load('%1', 1),
      ...divide('%0', '%1'),
      '%2:gr32 = COPY $eax',
      '%3:gr32 = COPY $edx',
      'TEST32rr %1, %1, implicit-def $eflags',
      store('%3', 2),
      store('%2', 3),
    ],
    order: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
  },
  {
    name: 'under pressure, a division counts only in its lowest pressure sets',
    cpu: 'btver2',
    instrs: [
      ...range(16).map((i) => load(`%${i}`, i)),
      ...range(4).flatMap((i) => [
        ...divide(`%${i}`, `%${i + 4}`).map((instr) =>
          instr.replace(
            'implicit-def $eax, implicit-def $edx, implicit-def',
            'implicit-def dead $eax, implicit-def $edx, implicit-def',
          ),
        ),
        `%${16 + 2 * i}:gr32 = COPY $edx`,
        `%${17 + 2 * i}:fr32 = nofpexcept VCVTSI2SSrr undef %${30 + i}:fr32, %${8 + i}, implicit $mxcsr`,
      ]),
      ...range(4).map((i) => `VMOVSSmr $rip, 1, $noreg, ${4 * i}, $noreg, %${17 + 2 * i} :: (store (s32))`),
      ...[16, 18, 20, 22, 12, 13, 14, 15].map((reg) => store(`%${reg}`, reg)),
    ],
    order: [
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 20, 14, 16, 17, 15, 18, 19, 25, 21, 22, 23, 24, 30, 26, 27, 28, 29,
      35, 31, 32, 33, 34, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
    ],
  },
  {
    name: 'loads that can pair are brought together',
    cpu: 'cortex-a55',
    instrs: [
      '%0:gpr64common = COPY $x0',
      '%1:gpr64 = LDRXui %0, 3 :: (load (s64))',
      '%2:gpr64 = LDRXui %0, 9 :: (load (s64))',
      '%3:gpr64 = ADDXrr %1, %2',
      '%4:gpr64 = LDRXui %0, 2 :: (load (s64))',
      '%5:gpr64 = EORXrr %3, %4',
      'STRXui %5, %0, 0 :: (store (s64))',
    ],
    order: [0, 2, 1, 4, 3, 5, 6],
  },
  {
    name: 'pairs of Q registers are stored in ascending order',
    cpu: 'cortex-a55',
    phase: 'post-ra',
    instrs: [4, 0, 2].map((offset) => `STPQi $q0, $q1, $x0, ${offset} :: (store (s256))`),
    order: [1, 2, 0],
  },
];

export const tripleOf = (cpu) => (cpu === 'btver2' ? 'x86_64-linux-gnu' : 'aarch64-linux-gnu');

/** Each instruction carries its place, which survives scheduling and llc's renumbering. */
export function mirOf({ cpu, instrs }) {
  const numbered = instrs.map((instr, place) => instr.replace(/( ::.*)?$/, `, debug-instr-number ${place + 1}$1`));
  const lines = [...(cpu === 'btver2' ? [] : ['liveins: $x0, $q0, $q1']), ...numbered];
  return `---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n${lines.map((line) => `    ${line}\n`).join('')}...\n`;
}

export const orderIn = (mir) => [...mir.matchAll(/debug-instr-number (\d+)/g)].map(([, number]) => number - 1);
