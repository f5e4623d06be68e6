// Where each branch of a listing goes.
import { AssemblyError } from '../error.js';
import type { Listing, Statement } from './listing.js';

export const BRANCH = /^s_(branch|cbranch_(scc|vcc|exec|cdbg)|subvector_loop)/;
/** Goes to an address in registers, or at a distance too far for a branch. */
export const JUMP = /^s_(set_?pc|add_pc|rfe|cbranch_(join|[gi]_fork))/;
export const END = /^s_(endpgm|code_end)/;
const GET_PC = /^s_get_?pc/;
/** What compilers and generators put between reading the program counter and jumping. */
const ADDRESS_ARITHMETIC = /^s_(add|sub|abs|sext|cmp_ge|cbranch_scc|set_?pc|wait|delay|nop)/;
/** In bytes, but for those on images. */
const LONGEST_INSTRUCTION = 12;
const LONGEST_FAR_BRANCH = 12;

const partsOf = ({ operands }: Statement): string[] => operands.split(',').map((part) => part.trim());
const literal = (text: string): number =>
  Number(/^(?:lit(?:64)?\()?(-?\w+)\)?$/.exec(text)?.[1].replace(/^0x\w*(\w{8})$/, '0x$1'));

/** A branch counts words from the next instruction, in the 16 low bits of its own. */
export const branchTarget = (address: number, distance: number): number => address + 4 + 4 * ((distance << 16) >> 16);

const OPPOSITES: Readonly<Record<string, string>> = { 0: '1', 1: '0', z: 'nz', nz: 'z' };

/** The mnemonic that branches just when this one does not. */
export function oppositeBranch(mnemonic: string): string | undefined {
  const [, start, condition] = /^(s_cbranch_(?:scc|vcc|exec))([01]|n?z)$/.exec(mnemonic) ?? [];
  return start && start + OPPOSITES[condition];
}

/** Places are indices of statements. */
export class Flow {
  private readonly byLabel = new Map<string, number[]>();
  private readonly byAddress = new Map<number, number[]>();

  constructor(
    private readonly listing: Listing,
    private readonly file: string,
  ) {
    listing.statements.forEach(({ labels, address }, at) => {
      for (const { name } of labels) if (!this.byLabel.get(name)?.push(at)) this.byLabel.set(name, [at]);
      if (address !== undefined && !this.byAddress.get(address)?.push(at)) this.byAddress.set(address, [at]);
    });
  }

  /** The place of a branch's or a direct call's label or distance, if the listing has it. */
  target(at: number): number | undefined {
    const { operands, address, line, comment } = this.listing.statements[at];
    const name = operands.endsWith('"') ? operands.split('"')[1] : operands.slice(operands.lastIndexOf(',') + 1).trim();
    const [, number, direction] = /^(\d+)([bf])$/.exec(name) ?? [];
    const places = this.byLabel.get(number ?? name) ?? [];
    if (direction) return places[firstAfter(places, at) - Number(direction === 'b')];
    if (!/^-?(\d+|0x[\da-f]+)$/i.test(name)) {
      if (places.length > 1 && address === undefined) {
        throw new AssemblyError(`${this.file}:${line}: the label '${name}' is defined more than once`);
      }
      // A disassembly may have one label in several functions. The branch's own word has the distance.
      const word = places.length > 1 ? /: ([\dA-F]{8})\b/i.exec(comment)?.[1] : undefined;
      return address !== undefined && word
        ? this.atAddress(branchTarget(address, Number(`0x${word}`)), at)
        : nearest(places, at);
    }
    if (address === undefined) {
      throw new AssemblyError(
        `${this.file}:${line}: this branch has a distance, but the code has no addresses; give it a label`,
        'needs-assembler',
      );
    }
    return this.atAddress(branchTarget(address, Number(name)), at);
  }

  /** Whether a branch without a place goes to where its function ends. */
  leaves(at: number): boolean {
    const { statements, exits } = this.listing;
    const { operands, address } = statements[at];
    const past = branchTarget(address ?? Number.NaN, Number(operands)) - (statements.at(-1)?.address ?? Number.NaN);
    return exits.has(operands.replace(/^(\d+)f$/, '$1')) || (past > 0 && past <= LONGEST_INSTRUCTION);
  }

  /** Each section of an object counts from 0, so an address may stand several times. */
  atAddress(address: number, near: number): number | undefined {
    return nearest(this.byAddress.get(address) ?? [], near);
  }

  /** A branch that is too far for its 16 bits adds a distance to the program counter, and jumps to the sum. */
  farTarget(at: number): number | undefined {
    const { statements } = this.listing;
    const jump = statements[at];
    if (jump.mnemonic.startsWith('s_add_pc')) {
      return (
        this.labelIn(jump) ??
        this.atAddress((statements[at + 1]?.address ?? Number.NaN) + (literal(jump.operands) | 0), at)
      );
    }
    for (let start = at - 1; start >= Math.max(0, at - LONGEST_FAR_BRANCH); start--) {
      const { mnemonic, operands } = statements[start];
      if (GET_PC.test(mnemonic)) return operands === jump.operands ? this.addressTakenAt(start) : undefined;
      if (!ADDRESS_ARITHMETIC.test(mnemonic)) break;
    }
    return undefined;
  }

  /** The place that the statements after an `s_getpc` compute: the first sum among them has the distance. */
  addressTakenAt(at: number): number | undefined {
    const { statements } = this.listing;
    if (!GET_PC.test(statements[at].mnemonic)) return undefined;
    const sum = statements
      .slice(at + 1, at + LONGEST_FAR_BRANCH)
      .find(({ mnemonic }) => /^s_(add|sub)_/.test(mnemonic));
    const { address } = statements[at];
    if (sum === undefined || address === undefined) return sum && this.labelIn(sum);
    const terms = partsOf(sum)
      .slice(1)
      .filter((part) => !/^s[\d[]/.test(part));
    const distance = terms.reduce((total, term) => total + literal(term), 0);
    if (terms.length === 0 || Number.isNaN(distance)) return this.labelIn(sum);
    return this.atAddress(address + 4 + (sum.mnemonic.startsWith('s_sub') ? -1 : 1) * (distance | 0), at);
  }

  /** The first label, since llc writes a distance as `target - here`. */
  private labelIn({ operands }: Statement): number | undefined {
    return operands.match(/[A-Za-z_.$][\w.$]*/g)?.flatMap((name) => this.byLabel.get(name) ?? [])[0];
  }
}

/** The index of the first of these rising places that lies after one. */
function firstAfter(places: readonly number[], at: number): number {
  let [low, high] = [0, places.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (places[middle] > at) high = middle;
    else low = middle + 1;
  }
  return low;
}

function nearest(places: readonly number[], at: number): number | undefined {
  const index = firstAfter(places, at);
  const [before, after] = [places[index - 1], places[index]];
  return before === undefined || after - at < at - before ? after : before;
}
