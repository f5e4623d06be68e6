import { type MachineFunction, printInstr, sourceLocation } from '@ms/mir';
import {
  type Code,
  type Instr,
  isDs,
  isExport,
  isMfma,
  isSalu,
  isSmem,
  isTrans,
  isValu,
  isVmem,
  isWmma,
} from '@ms/targets';
import { isLdsDma } from '@ms/targets/internal';

/** Names an instruction by its line in the input. */
export interface InstrRef {
  readonly line: number;
  /** For a bundle, that of its members, as in `4 x DS_READ_B64`. */
  readonly opcode: string;
}

export const membersOf = (instr: Instr): readonly Instr[] =>
  instr.bundled.length === 0 ? [instr] : instr.bundled.filter((member) => !member.isDebug);

export function refOf(instr: Instr): InstrRef {
  const { line } = instr.mir;
  const members = membersOf(instr);
  if (members.length < 2) return { line, opcode: (members[0] ?? instr).opcode };
  const opcodes = [...new Set(members.map(({ opcode }) => opcode))];
  return { line, opcode: opcodes.length === 1 ? `${members.length} x ${opcodes[0]}` : opcodes.join(' + ') };
}

/** Writes a GCN tuple as `$vgpr[0:3]`. */
export const shortenTuples = (text: string): string =>
  text.replace(/\$([a-z]gpr|ttmp)(\d+)(?:_\1(\d+))+/g, '$$$1[$2:$3]');

/** The instruction without flags, classes, implicit operands and memory operands. */
export function briefText(instr: Instr): string {
  if (instr.mir.assembly) return instr.mir.assembly.text;
  if (instr.bundled.length > 0) return `BUNDLE ${refOf(instr).opcode}`;
  const [text] = printInstr(instr.mir)
    .trim()
    .split(/ :: |,? (?:implicit|debug-location|debug-instr-number)\b|[\r\n]/, 1);
  return shortenTuples(text)
    .replace(/\b(?:renamable|killed|undef|dead|early-clobber|nofpexcept|contract|disjoint|nuw|nsw) /g, '')
    .replace(/(%[\w.]+):\w+/g, '$1')
    .replace(/\.sub(\d+)(?:_sub(\d+))+/g, '.sub[$1:$2]');
}

/** As `file:line`, where there is debug information. */
export function sourceOf(fn: MachineFunction, instr: Instr): string | undefined {
  const place = sourceLocation(fn, (membersOf(instr)[0] ?? instr).mir);
  return place && `${place.file}:${place.line}`;
}

/** A key of `KIND_NAMES`. A bundle has the letter of its first member. */
export function letterOf(code: Code, whole: Instr): string {
  const instr = membersOf(whole)[0] ?? whole;
  if (instr.desc.isMeta) return '.';
  if (code.gcn === undefined) return instr.mayStore ? 'S' : instr.mayLoad ? 'G' : '.';
  if (isMfma(instr) || isWmma(instr)) return 'M';
  if (isLdsDma(instr)) return /STORE/.test(instr.opcode) ? 'S' : 'L';
  if ((isDs(instr) || isVmem(instr)) && instr.mayLoad && instr.mayStore) return 'A';
  if (isDs(instr)) return instr.mayStore ? 'W' : instr.mayLoad ? 'R' : 'X';
  if (isVmem(instr)) return instr.mayStore ? 'S' : instr.mayLoad ? 'G' : '.';
  if (isSmem(instr)) return 'K';
  if (isExport(instr)) return 'E';
  if (instr.opcode.startsWith('S_BARRIER')) return 'B';
  if (isTrans(instr)) return 't';
  return isValu(instr) ? 'v' : isSalu(instr) ? 's' : '.';
}
