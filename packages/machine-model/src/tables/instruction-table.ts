import type { InstrDesc, InstructionTable, OperandDesc } from '../instructions.js';
import { INSTR_FLAGS, type InstructionData, type ModeData } from './format.js';
import { lookUp, once, unpackEntries, unpackNumbers, unpackRecords } from './packed.js';

type Flags = Record<(typeof INSTR_FLAGS)[number], boolean>;

export function createInstructionTable(
  data: InstructionData,
  mode: ModeData,
  classNames: readonly string[],
): InstructionTable {
  const classesByMode = unpackNumbers(mode.classes);
  const activeTraits = unpackNumbers(mode.traits);
  const knownOperandNames = new Set(data.operandNames);
  const descs = unpackRecords(data.descs, unpackNumbers);
  const lists = unpackRecords(data.lists, unpackNumbers);
  const operandDescs = unpackRecords(data.operands, (record): OperandDesc => {
    const [name, type, regClass, tiedTo] = unpackNumbers(record);
    const classId = regClass < -1 ? classesByMode[-2 - regClass] : regClass;
    return { name: data.operandNames[name], type, regClass: classId < 0 ? '' : classNames[classId], tiedTo };
  });

  function decode(name: string, id: number): InstrDesc {
    const [numDefs, flagBits, targetFlagsLow, targetFlagsHigh, schedClass, operandList, defs, uses, traits] = descs(id);
    const operands = lists(operandList).map(operandDescs);
    const names = operands.map((operand) => operand.name);
    const flags = {} as Flags;
    for (let bit = 0; bit < INSTR_FLAGS.length; bit++) flags[INSTR_FLAGS[bit]] = (flagBits & (1 << bit)) !== 0;
    return {
      name,
      numDefs,
      operands,
      implicitDefs: lists(defs),
      implicitUses: lists(uses),
      targetFlagsLow,
      targetFlagsHigh,
      schedClass,
      traits: new Set(lists(traits).flatMap((trait) => (activeTraits.includes(trait) ? [data.traits[trait]] : []))),
      operandIndex(operand) {
        const index = names.indexOf(operand);
        // Otherwise a misspelt name would pass for an operand that this opcode lacks.
        if (index < 0 && !knownOperandNames.has(operand)) throw new RangeError(`no operand is named '${operand}'`);
        return index;
      },
      ...flags,
    };
  }

  const decoded = new Map<string, InstrDesc>();
  return {
    get(opcode) {
      let desc = decoded.get(opcode);
      if (desc) return desc;
      const id = lookUp(data.opcodes, opcode);
      if (id === undefined) return undefined;
      desc = decode(opcode, id);
      decoded.set(opcode, desc);
      return desc;
    },
    names: once(() => data.opcodes.flatMap((chunk) => [...unpackEntries(chunk).keys()])),
  };
}
