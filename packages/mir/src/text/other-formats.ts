import { MirError } from '../error.js';

export const MAKE_MIR = 'make MIR from it with `llc -stop-before=machine-scheduler`';

const MIR_LINE = /^(?:---|name *:)/m;
/** How what people take for MIR gives itself away. */
const LOOKALIKES: readonly (readonly [RegExp, string])[] = [
  [
    /^# Machine code for function/m,
    'this is a debug dump, not MIR: use `llc -stop-before=machine-scheduler` in place of -print-before',
  ],
  [
    /^(?:define |declare |source_filename *=|target (?:triple|datalayout) *=|; ModuleID)/m,
    `this is LLVM IR, not MIR: ${MAKE_MIR}`,
  ],
  [/^[ \t]*\.(?:text|globl|amdgcn_target)\b/m, 'this is assembly, not MIR: add -stop-before=machine-scheduler to llc'],
];

/** Names the format of a file that is plainly not MIR, which is more use than its first syntax error. */
export function refuseOtherFormats(withMark: string, file: string): void {
  const fail = (reason: string, line = 1): never => {
    throw new MirError(reason, { file, line });
  };
  const text = withMark.startsWith('\ufeff') ? withMark.slice(1) : withMark;
  const head = text.slice(0, 4096);
  if (head.includes('\0') && head.startsWith('BC')) fail(`this is LLVM bitcode, not MIR: ${MAKE_MIR}`);
  if (head.includes('\0')) fail('this is not UTF-8 text: save MIR as UTF-8');
  if (head.includes('\r') && !head.includes('\n')) fail('lines end in a bare carriage return: save with LF or CRLF');
  if (MIR_LINE.test(text)) return;
  for (const [sign, reason] of LOOKALIKES) {
    const offset = text.search(sign);
    if (offset >= 0) fail(reason, text.slice(0, offset).split('\n').length);
  }
}
