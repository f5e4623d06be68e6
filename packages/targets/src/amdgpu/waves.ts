import type { RegisterTable } from '@ms/machine-model/internal';
import type { WaveRules } from '../code.js';
import type { Instr } from '../instr.js';
import { isDef, namedOperand, physRegs } from '../operands.js';
import { counterRole } from './counters.js';
import { Encoding, hasEncoding, isExport, isMfma, isWmma } from './kinds.js';

/** These take derivatives across a quad of lanes, unless they are given the level or the derivatives. */
const ACROSS_QUADS = /^IMAGE_(GET_LOD|(SAMPLE|GATHER4H?)_(?!(C_)?(L|LZ|D|CD)_))/;

/** These look across lanes, but the tables do not mark all of them as convergent. */
const ACROSS_LANES = /PERMLANE|_WWM|WQM|INTERP|_TR\d*_|^INLINEASM/;

/** The export targets `pos0` to `pos4`. */
const POSITION_TARGETS = { first: 12, last: 16 } as const;

function readsInactiveLanes(instr: Instr): boolean {
  if (instr.opcode === 'V_READFIRSTLANE_B32') return false;
  return (
    instr.desc.isConvergent ||
    hasEncoding(instr, Encoding.dpp) ||
    ACROSS_QUADS.test(instr.opcode) ||
    isMfma(instr) ||
    isWmma(instr) ||
    ACROSS_LANES.test(instr.opcode) ||
    instr.bundled.some(readsInactiveLanes)
  );
}

function exportKind(instr: Instr): 'position' | 'other' | undefined {
  if (!isExport(instr)) return undefined;
  const target = namedOperand(instr, 'tgt')?.value ?? -1;
  return POSITION_TARGETS.first <= target && target <= POSITION_TARGETS.last ? 'position' : 'other';
}

/** The rules for `$exec`. They know the instructions to which LLVM lowers divergent branches and loops. */
export function waveRules(registers: RegisterTable, generation: number): WaveRules {
  const [exec] = physRegs(registers, ['exec']);
  const namesMask = (instr: Instr, index: number): boolean => {
    const reg = instr.operands[index]?.physReg ?? 0;
    return reg !== 0 && registers.overlaps(reg, exec);
  };
  const savesMask = (instr: Instr): boolean => instr.isCopy && namesMask(instr, 1) && !namesMask(instr, 0);
  const startsElse = (instr: Instr): boolean => instr.opcode.startsWith('S_OR_SAVEEXEC_');
  const setOf = (name: string): number => registers.pressureSets.findIndex((set) => set.name === name);

  function changesMask(instr: Instr): boolean {
    // The copy that starts an `if` claims to write the mask only so that nothing is moved across it.
    if (savesMask(instr)) return false;
    const writes = instr.operands.some((operand, index) => isDef(operand) && namesMask(instr, index));
    return writes || instr.bundled.some(changesMask);
  }

  return {
    pressureSets: [setOf('SReg_32'), setOf('VGPR_32')],
    readsInactiveLanes,
    changesMask,
    exportKind,
    counterRole: (instr) => counterRole(instr, generation),
    rejoins({ blocks }, instr, writersOf) {
      const writersAt = (reader: Instr, index: number): readonly Instr[] => {
        const reg = reader.operands[index]?.virtualReg ?? -1;
        return reg < 0 ? [] : writersOf(reg);
      };
      const isFrom = (reader: Instr, test: (writer: Instr) => boolean): boolean => {
        const writers = writersAt(reader, 2);
        return writers.length === 1 && test(writers[0]);
      };
      const endsBranch = /^S_OR_B\d+(_term)?$/.test(instr.opcode) && namesMask(instr, 0) && namesMask(instr, 1);
      const writers = endsBranch ? writersAt(instr, 2) : startsElse(instr) ? writersAt(instr, 1) : [];
      // A loop gathers the lanes that leave it in a register that is emptied in the block before it.
      if (writers.length > 1) {
        const starts = writers.filter(({ opcode }) => !opcode.startsWith('S_OR_B'));
        const [start] = starts;
        const isEmptied = starts.length === 1 && start.desc.isMoveImmediate && start.operands[1].value === 0;
        return isEmptied ? blocks.find(({ instrs }) => instrs.includes(start))?.instrs.at(-1) : undefined;
      }
      const [writer] = writers;
      if (writer === undefined || savesMask(writer) || startsElse(writer)) return writer;
      // The lanes that an `if` leaves for its `else`, and those that the `else` sets aside in turn.
      if (writer.opcode.startsWith('S_XOR_B') && isFrom(writer, savesMask)) return writersAt(writer, 2)[0];
      const isElse = writer.opcode.startsWith('S_AND_B') && namesMask(writer, 1) && isFrom(writer, startsElse);
      return isElse ? writer : undefined;
    },
  };
}
