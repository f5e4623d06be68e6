import { type MachineFunction, type MemOperand, RegFlag } from '@ms/mir';
import { type Block, bindFunction, type Code, type Instr, type InstrOperand, isExport, type Target } from '@ms/targets';
import { targetOf } from './generate/pointers.js';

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
/** A wave has this many lanes here, each with one bit of the mask. */
const LANES = [0, 1, 2, 3];
const ALL_LANES = 2 ** LANES.length - 1;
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

const inAllLanes = (value: number): number[] => LANES.map(() => value);

/** What the scalar instructions that name `$exec` compute. */
const MASK_OPERATIONS: readonly [RegExp, (a: number, b: number) => number][] = [
  [/^(COPY|S_MOV_B)/, (a) => a],
  [/^S_OR_B/, (a, b) => a | b],
  [/^S_AND_B/, (a, b) => a & b],
  [/^S_ANDN2_B/, (a, b) => a & ~b],
];

function wordsOf({ value, addressSpace, offset, size = WORD_BYTES }: MemOperand, seed: number): string[] {
  const target = targetOf(value?.name, seed);
  const object = `${target.isOwn ? 'own' : 'shared'}${addressSpace}`;
  const start = target.offset + offset;
  return Array.from({ length: Math.ceil(size / WORD_BYTES) }, (_, word) => `${object}+${start + word * WORD_BYTES}`);
}

class Machine {
  private readonly registers = new Map<string, readonly number[]>();
  /** The piece of `$exec` that holds the lanes. */
  private readonly mask: string | undefined;
  private memory: Record<string, number> = {};
  private readonly events: string[] = [];
  private readonly exports: Record<number, number[]> = {};
  /** Other threads may change any memory at a barrier. */
  private barriers = 0;

  constructor(
    private readonly code: Code,
    private readonly seed: number,
  ) {
    const { gcn, registers } = code.target;
    this.mask = gcn && `$${registers.units(registers.lookup('exec') as number)[0]}`;
    if (this.mask) this.registers.set(this.mask, inAllLanes(ALL_LANES));
  }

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
    if (this.setsMask(instr)) return 0;
    const active = LANES.filter((lane) => this.mask === undefined || (this.valueOf(this.mask)[0] >> lane) & 1);
    const inputs = this.readOperands(instr);
    // What leaves the lanes depends on the active ones, but for a read of a given lane.
    const isAcross = instr.opcode.startsWith('V_READLANE');
    const seen = isAcross ? LANES : instr.operands.some((operand) => this.isVector(operand)) ? active : [0];
    const joined = seen.reduce((sum, lane) => mix(sum, inputs[lane]), 0);
    const hash = this.touchMemory(instr, joined);
    if (instr.isTerminator) this.events.push(`${instr.opcode} ${hash}`);

    for (const operand of instr.operands) {
      const startsValue = operand.flags & RegFlag.def && operand.flags & RegFlag.undef;
      if (!startsValue && (operand.flags & RegFlag.kill) === 0) continue;
      for (const part of this.partsOf(operand, true)) this.registers.set(part, inAllLanes(POISON));
    }
    instr.operands.forEach((operand, index) => {
      if ((operand.flags & RegFlag.def) === 0) return;
      const isVector = this.isVector(operand);
      for (const [piece, part] of this.partsOf(operand).entries()) {
        const written = (kept: number, lane: number): number => {
          if (isVector && !active.includes(lane)) return kept;
          const result = !isVector ? hash : hash === joined ? inputs[lane] : mix(hash, lane);
          return operand.flags & RegFlag.dead ? POISON : mix(mix(result, index), piece);
        };
        this.registers.set(part, this.valueOf(part, isVector).map(written));
      }
    });
    return instr.bundled.reduce((sum, member) => mix(sum, this.execute(member)), hash);
  }

  /** Runs an instruction that saves or changes the mask, and gives false for any other. */
  private setsMask({ opcode, operands }: Instr): boolean {
    const operation = this.mask && MASK_OPERATIONS.find(([pattern]) => pattern.test(opcode))?.[1];
    const explicit = operands.filter(({ flags }) => (flags & RegFlag.implicit) === 0);
    if (!operation || !explicit.some((operand) => this.partsOf(operand)[0] === this.mask)) return false;
    const [a, b] = explicit
      .slice(1)
      .map((it) => (it.kind === 'register' ? this.valueOf(this.partsOf(it)[0])[0] : it.value));
    for (const part of this.partsOf(explicit[0])) this.registers.set(part, inAllLanes(operation(a, b) & ALL_LANES));
    return true;
  }

  private isVector({ physReg, virtualReg }: InstrOperand): boolean {
    if (this.mask === undefined) return false;
    if (virtualReg >= 0) return this.code.virtualRegs[virtualReg].file !== 'sgpr';
    return physReg !== 0 && /^[av]gpr/.test(this.code.target.registers.name(physReg));
  }

  private valueOf(part: string, isVector = false): readonly number[] {
    return this.registers.get(part) ?? LANES.map((lane) => hashText(part, this.seed + (isVector ? lane : 0)));
  }

  /** For each lane, the hash of the instruction and its inputs. */
  private readOperands(instr: Instr): number[] {
    let hashes = inAllLanes(hashText(instr.opcode));
    for (const operand of instr.operands) {
      const { kind, flags, physReg } = operand;
      // The mask says which lanes compute a value, not what it is.
      const isMask = instr.desc.isRematerializable && physReg !== 0 && this.code.isReserved(physReg);
      if (kind !== 'register') hashes = hashes.map((hash) => hashText(`${operand.mir.name} ${operand.value}`, hash));
      else if ((flags & (RegFlag.def | RegFlag.undef)) === 0 && !isMask) {
        for (const part of this.partsOf(operand)) {
          const value = this.valueOf(part, this.isVector(operand));
          hashes = hashes.map((hash, lane) => mix(hash, value[lane]));
        }
      }
    }
    return hashes;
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
      for (const word of wordsOf(access, this.seed)) {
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
 * Runs a function from {@link mirFunctions}, with arguments and branch directions drawn from `seed`. Each result is a
 * hash of the opcode and the inputs, so two orders give the same outcome only if they would whatever the opcodes computed.
 * On a GPU it runs four lanes, and knows the instructions that switch them on and off.
 */
export function interpret(fn: MachineFunction, target: Target, seed = 0): Execution {
  return new Machine(bindFunction(fn, target), seed).run();
}
