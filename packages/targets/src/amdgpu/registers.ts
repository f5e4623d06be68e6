import type { PhysReg, RegClass, RegisterTable } from '@ms/machine-model';
import type { Instr, InstrOperand, VirtualReg } from '../code.js';

type RegisterFile = VirtualReg['file'];

/** Bits of a register class's `TSFlags`. */
const Holds = { vgprs: 1 << 2, agprs: 1 << 3, sgprs: 1 << 4 } as const;

export function fileOfClass({ targetFlags }: RegClass): RegisterFile {
  if (targetFlags & Holds.vgprs) return targetFlags & Holds.agprs ? 'avgpr' : 'vgpr';
  if (targetFlags & Holds.agprs) return 'agpr';
  return targetFlags & Holds.sgprs ? 'sgpr' : undefined;
}

interface PhysRegShape {
  readonly file: RegisterFile;
  readonly bytes: number;
}

/** Which file an operand's register is in, and how wide it is. */
export class GcnRegisters {
  private readonly shapes = new Map<PhysReg, PhysRegShape>();

  constructor(readonly table: RegisterTable) {}

  /** Special registers, such as `$vcc` and `$m0`, count as scalar. */
  fileOf(operand: InstrOperand): RegisterFile {
    if (operand.regClass !== undefined) return fileOfClass(operand.regClass);
    return operand.physReg === 0 ? undefined : this.shapeOf(operand.physReg).file;
  }

  isVector(operand: InstrOperand): boolean {
    const file = this.fileOf(operand);
    return file !== undefined && file !== 'sgpr';
  }

  /** The size of the class that the opcode asks for at `index`; 0 if it asks for none. */
  declaredBytes(instr: Instr, index: number): number {
    const name = instr.desc.operands[index]?.regClass;
    return name ? (this.table.regClass(name)?.sizeInBits ?? 0) / 8 : 0;
  }

  operandBytes(instr: Instr, index: number): number {
    const operand: InstrOperand | undefined = instr.operands[index];
    if (operand?.subReg !== undefined) return operand.subReg.size / 8;
    const declared = this.declaredBytes(instr, index);
    if (declared > 0 || operand === undefined) return declared;
    if (operand.regClass !== undefined) return operand.regClass.sizeInBits / 8;
    return operand.physReg === 0 ? 0 : this.shapeOf(operand.physReg).bytes;
  }

  private shapeOf(reg: PhysReg): PhysRegShape {
    let shape = this.shapes.get(reg);
    if (shape === undefined) {
      const prefix = this.table.name(reg).slice(0, 4);
      // Each half of a 32-bit register is a unit.
      shape = {
        file: prefix === 'vgpr' || prefix === 'agpr' ? prefix : 'sgpr',
        bytes: 2 * this.table.units(reg).length,
      };
      this.shapes.set(reg, shape);
    }
    return shape;
  }
}
