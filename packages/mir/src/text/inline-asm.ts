// From LLVM 23 on, the flags of inline assembly are printed as words. They are read as the numbers that they stand for.
import type { Scanner } from './scanner.js';

/** The bits of the second operand. */
const EFFECTS: Readonly<Record<string, number>> = {
  sideeffect: 1,
  alignstack: 2,
  attdialect: 0,
  inteldialect: 4,
  mayload: 8,
  maystore: 16,
  isconvergent: 32,
  unwind: 64,
};

/** The low bits of the operand that heads a group. */
const GROUP_KINDS: Readonly<Record<string, number>> = {
  reguse: 1,
  regdef: 2,
  'regdef-ec': 3,
  clobber: 4,
  imm: 5,
  mem: 6,
  func: 7,
};

const WORDS = /[a-z][\w-]*(?::[\w$]+)?(?:[ \t]+[a-z][\w-]*(?::\$\d+)?)*/y;

/**
 * Reads an operand of inline assembly if it is such words, and gives their number. That of a group has only its kind:
 * the class and the tie are also on the registers.
 */
export function readAsmFlags(scanner: Scanner): number | undefined {
  WORDS.lastIndex = scanner.pos;
  const words = WORDS.exec(scanner.text)?.[0].split(/[ \t]+/) ?? [''];
  const [first] = words[0].split(':');
  const isGroup = Object.hasOwn(GROUP_KINDS, first);
  if (!isGroup && !Object.hasOwn(EFFECTS, first)) return undefined;
  const stranger = isGroup ? undefined : words.find((word) => !Object.hasOwn(EFFECTS, word));
  if (stranger !== undefined) scanner.fail(`inline assembly has no flag '${stranger}'`);
  scanner.pos = WORDS.lastIndex;
  return isGroup ? GROUP_KINDS[first] : words.reduce((bits, word) => bits | EFFECTS[word], 0);
}
