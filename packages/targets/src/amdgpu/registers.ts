import type { PhysReg, RegClass, RegisterTable } from '@ms/machine-model/internal';
import type { Instr, InstrOperand, VirtualReg } from '../instr.js';

type RegisterFile = VirtualReg['file'];

interface PhysRegShape {
  readonly file: RegisterFile;
  readonly bytes: number;
}

/** Which file an operand's register is in, and how wide it is. */
export class GcnRegisters {
  private readonly shapes = new Map<PhysReg, PhysRegShape>();

  /** The bit of a class's `TSFlags` that says that it holds registers of each file. */
  private readonly holds: Readonly<Record<'vgprs' | 'agprs' | 'sgprs', number>>;

  constructor(readonly table: RegisterTable) {
    const [v, a, s] = ['vgpr_32', 'agpr_32', 'sgpr_32'].map((name) => table.regClass(name)?.targetFlags ?? 0);
    this.holds = { vgprs: v & ~a, agprs: a & ~v, sgprs: s & ~v };
  }

  fileOfClass({ targetFlags }: RegClass): RegisterFile {
    const { vgprs, agprs, sgprs } = this.holds;
    if (targetFlags & vgprs) return targetFlags & agprs ? 'avgpr' : 'vgpr';
    if (targetFlags & agprs) return 'agpr';
    return targetFlags & sgprs ? 'sgpr' : undefined;
  }

  /** Special registers, such as `$vcc` and `$m0`, count as scalar. */
  fileOf(operand: InstrOperand): RegisterFile {
    if (operand.regClass !== undefined) return this.fileOfClass(operand.regClass);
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
