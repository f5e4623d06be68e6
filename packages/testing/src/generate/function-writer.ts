import type { Target } from '@ms/targets';
import type { Access, BlockWriter, Dialect, File, Template } from './dialect.js';
import { irFunction, type Place } from './pointers.js';
import { type BlockShape, PhysicalRegisters, type Registers, VirtualRegisters } from './registers.js';

/** The offsets that accesses choose from, in units of their own size: few, so that many overlap. */
const OFFSET_COUNT = 4;

/** Builds a function instruction by instruction. Whatever is asked of it, it reads nothing undefined. */
export class FunctionWriter implements BlockWriter {
  private readonly registers: Registers;
  private readonly blocks: string[][] = [[]];
  private shape: BlockShape = 'plain';
  /** The fixed physical registers that may be read here. */
  private readonly holdingValues = new Set<string>();
  private readonly places = new Set<Place>();
  private picks: readonly number[] = [];
  private picked = 0;
  private named = 0;

  constructor(
    private readonly target: Target,
    private readonly dialect: Dialect,
    private readonly isPostRa: boolean,
  ) {
    this.registers = isPostRa ? new PhysicalRegisters(dialect) : new VirtualRegisters(dialect);
  }

  /** The numbers from which the next choices are made. */
  choose(picks: readonly number[]): void {
    this.picks = picks;
    this.picked = 0;
  }

  pick(count: number): number {
    return (this.picks[this.picked++ % this.picks.length] ?? 0) % count;
  }

  oneOf<T>(choices: readonly T[]): T {
    return choices[this.pick(choices.length)];
  }

  use(file: File = 'vector', width = 1): string {
    return this.registers.use(file, width, (count) => this.pick(count));
  }

  def(file: File = 'vector', width = 1): string {
    return this.registers.def(file, width, (count) => this.pick(count));
  }

  reserve(width: number): { readonly def: string; readonly use: string } {
    return this.registers.reserve(width);
  }

  latest(count: number): string[] {
    return this.registers.latest(count);
  }

  access(direction: 'load' | 'store', places: readonly Place[], bytes: number): Access {
    const place = this.oneOf(places);
    const offset = bytes * this.pick(OFFSET_COUNT);
    const { register, regClass } = this.dialect.pointer(place);
    const space = this.dialect.addressSpace(place);
    const isVolatile = this.pick(16) === 15;
    const traits = place === 'constant' ? 'dereferenceable invariant ' : isVolatile ? 'volatile ' : '';
    const address = `${place === 'unknown' ? 'unknown-address' : `%ir.${place}`} + ${offset}`;
    const what = `${traits}${direction} (s${8 * bytes}) ${direction === 'load' ? 'from' : 'into'} ${address}`;
    if (place !== 'unknown') this.places.add(place);
    const pointer = this.registers.argument(register, regClass);
    return { pointer, offset, memOperand: `(${what}${space === 0 ? '' : `, addrspace ${space}`})` };
  }

  set(register: string): string {
    this.holdingValues.add(register);
    return register;
  }

  clobber(register: string): string {
    this.holdingValues.delete(register);
    return register;
  }

  get(register: string, producer: Template): string {
    if (!this.holdingValues.has(register)) this.add(producer);
    return register;
  }

  fresh(): string {
    return `%t${this.named++}`;
  }

  add(template: Template): void {
    const text = template(this);
    this.blocks[this.blocks.length - 1].push(text);
    this.registers.finishInstr();
  }

  startBlock(shape: BlockShape): string {
    if (shape === 'optional' && this.shape !== 'plain') this.startBlock('plain');
    const current = this.blocks.length - 1;
    if (this.shape === 'loop') this.add((w) => this.dialect.branch(w, `%bb.${current}`));
    if (shape === 'optional') this.add((w) => this.dialect.branch(w, `%bb.${current + 2}`));
    this.blocks.push([]);
    this.shape = shape;
    this.holdingValues.clear();
    this.registers.startBlock(shape);
    return `%bb.${current + 1}`;
  }

  /** Makes sure that what follows runs exactly once. */
  startLastBlock(): void {
    if (this.shape !== 'plain') this.startBlock('plain');
  }

  /** The whole file. Every block starts with the instructions of `opening`. */
  print(attributes: string, opening: readonly string[]): string {
    const { triple, cpu } = this.target;
    const liveIns = [...this.registers.liveIns].join(', ');
    const body = this.blocks.flatMap((instrs, index) => {
      const isLiveIn = liveIns !== '' && (index === 0 || this.isPostRa);
      const lines = [
        ...(isLiveIn ? [`liveins: ${liveIns}`] : []),
        ...opening,
        ...(index === 0 ? this.registers.prologue : []),
      ];
      return [
        `  bb.${index}:`,
        ...[...lines, ...instrs].flatMap((text) => text.split('\n').map((line) => `    ${line}`)),
      ];
    });
    const ir = irFunction([...this.places], this.dialect.addressSpace, attributes);
    return [
      `# RUN: llc -mtriple=${triple} -mcpu=${cpu} -passes=${this.isPostRa ? 'postmisched' : 'machine-scheduler'} %s`,
      ...(this.places.size > 0 || attributes ? ['--- |', ...ir.map((line) => `  ${line}`), '...'] : []),
      '---',
      'name: f',
      'tracksRegLiveness: true',
      'body: |',
      ...body,
      '...\n',
    ].join('\n');
  }
}
