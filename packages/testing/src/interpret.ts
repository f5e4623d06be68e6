import { type MachineFunction, type MemOperand, RegFlag } from '@ms/mir';
import { type Block, bindFunction, type Code, type Instr, type InstrOperand, isExport, type Target } from '@ms/targets';

/** All that the outside can see of one run. Values are 32-bit hashes of how they were computed. */
export interface Execution {
  /** By location, every word that was stored since the last barrier. */
  readonly memory: Readonly<Record<string, number>>;
  /** Each barrier with the memory that it saw, and each branch and return with its operands. */
  readonly events: readonly string[];
  /** The values sent to each export target. */
  readonly exports: Readonly<Record<number, readonly number[]>>;
}

const WORD_BYTES = 4;
/** After this many runs of a block, a branch back to it is no longer taken. */
const MAX_ROUNDS = 3;
/** What a register holds once a flag has given its value up. */
const POISON = 0xdead;

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return (product ^ (product >>> 15)) + 1;
}

function hashText(text: string, start = 0): number {
  let hash = start;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

/** Every pointer is taken to be the same, but for those in another address space and an argument named `own`. */
function wordsOf({ value, addressSpace, offset, size = WORD_BYTES }: MemOperand): string[] {
  const object = value?.name === '%own' ? 'own' : `space${addressSpace}`;
  return Array.from({ length: Math.ceil(size / WORD_BYTES) }, (_, word) => `${object}+${offset + word * WORD_BYTES}`);
}

class Machine {
  private readonly registers = new Map<string, number>();
  private memory: Record<string, number> = {};
  private readonly events: string[] = [];
  private readonly exports: Record<number, number[]> = {};
  /** Other threads may change any memory at a barrier. */
  private barriers = 0;

  constructor(
    private readonly code: Code,
    private readonly seed: number,
  ) {}

  run(): Execution {
    const { blocks } = this.code;
    const rounds = blocks.map(() => 0);
    for (let block: Block | undefined = blocks[0]; block; ) {
      let choice: number = ++rounds[block.index];
      for (const instr of block.instrs) {
        const inputs = this.execute(instr);
        if (instr.isTerminator) choice = mix(choice, inputs);
      }
      const open: number[] = block.successors.filter((next) => rounds[next] < MAX_ROUNDS);
      block = blocks[open[(choice >>> 8) % open.length]];
    }
    const memory = Object.fromEntries(Object.entries(this.memory).sort());
    return { memory, events: this.events, exports: this.exports };
  }

  /** Returns the hash of the instruction and its inputs. */
  private execute(instr: Instr): number {
    if (instr.isDebug) return 0;
    if (instr.opcode === 'BUNDLE') return instr.bundled.reduce((hash, member) => mix(hash, this.execute(member)), 0);
    const hash = this.touchMemory(instr, this.readOperands(instr));
    if (instr.isTerminator) this.events.push(`${instr.opcode} ${hash}`);

    for (const operand of instr.operands) {
      const startsValue = operand.flags & RegFlag.def && operand.flags & RegFlag.undef;
      if (!startsValue && (operand.flags & RegFlag.kill) === 0) continue;
      for (const part of this.partsOf(operand, true)) this.registers.set(part, POISON);
    }
    instr.operands.forEach((operand, index) => {
      if ((operand.flags & RegFlag.def) === 0) return;
      for (const [lane, part] of this.partsOf(operand).entries()) {
        this.registers.set(part, operand.flags & RegFlag.dead ? POISON : mix(mix(hash, index), lane));
      }
    });
    return instr.bundled.reduce((sum, member) => mix(sum, this.execute(member)), hash);
  }

  private readOperands(instr: Instr): number {
    let hash = hashText(instr.opcode);
    for (const operand of instr.operands) {
      const { kind, flags, physReg } = operand;
      // The execution mask says which threads compute a value, not what it is.
      const isMask = instr.desc.isRematerializable && physReg !== 0 && this.code.isReserved(physReg);
      if (kind !== 'register') hash = hashText(`${operand.mir.name} ${operand.value}`, hash);
      else if ((flags & (RegFlag.def | RegFlag.undef)) === 0 && !isMask) {
        for (const part of this.partsOf(operand))
          hash = mix(hash, this.registers.get(part) ?? hashText(part, this.seed));
      }
    }
    return hash;
  }

  private touchMemory(instr: Instr, inputs: number): number {
    if (this.code.target.gcn && isExport(instr)) {
      const target = instr.operands[0].value;
      this.exports[target] = [...(this.exports[target] ?? []), inputs];
      return inputs;
    }
    if (instr.isMemoryBarrier) {
      const seen = hashText(Object.entries(this.memory).sort().join(), inputs);
      this.events.push(`${instr.opcode} ${seen}`);
      this.memory = {};
      return mix(seen, ++this.barriers);
    }
    if (instr.isInvariantLoad) return inputs;
    let hash = inputs;
    for (const access of instr.memOperands) {
      for (const word of wordsOf(access)) {
        if (access.isLoad) hash = mix(hash, this.memory[word] ?? hashText(word, this.barriers));
        if (access.isStore) this.memory[word] = hash;
      }
    }
    return hash;
  }

  /** Names for the smallest pieces of the operand's register, or of all of a virtual one. */
  private partsOf({ physReg, virtualReg, subReg, regClass }: InstrOperand, whole = false): string[] {
    const { target, fn } = this.code;
    if (physReg !== 0) {
      const isFixed = this.code.isConstant(physReg) || (whole && this.code.isReserved(physReg));
      return isFixed ? [] : target.registers.units(physReg).map((unit) => `$${unit}`);
    }
    if (regClass === undefined) return [];
    const mask = target.tracksLanes ? ((whole ? undefined : subReg) ?? regClass).laneMask : 1n;
    const { name } = fn.virtualRegisters[virtualReg];
    return [...mask.toString(2)].reverse().flatMap((digit, lane) => (digit === '1' ? [`%${name}.${lane}`] : []));
  }
}

/**
 * Runs a function from {@link mirFunctions}, with arguments and branch directions drawn from `seed`. It knows no
 * opcode's meaning: each result is a hash of the opcode and the inputs, so two orders give the same outcome only if
 * they would whatever the opcodes computed.
 */
export function interpret(fn: MachineFunction, target: Target, seed = 0): Execution {
  return new Machine(bindFunction(fn, target), seed).run();
}
