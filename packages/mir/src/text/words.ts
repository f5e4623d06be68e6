import { RegFlag } from '../model.js';
import type { OperandForm } from './operand-table.js';

/** A name that the scanner has seen, with what it means as a keyword. One object per spelling. */
export interface Word {
  readonly text: string;
  /** The `RegFlag` bits that it sets before a register, or 0. */
  readonly regFlags: number;
  /** The word alone, if it is one of those that stand before an opcode. */
  readonly instrFlags: readonly string[] | undefined;
  /** Starts one of the annotations that follow an instruction's operands. */
  readonly isAnnotation: boolean;
  /** The forms of the operands that have used it as a physical register, and as a subregister index. */
  asRegister: OperandForm | undefined;
  asSubReg: OperandForm | undefined;
  readonly hash: number;
  next: Word | undefined;
}

const REG_FLAGS = new Map<string, number>([
  ['implicit', RegFlag.implicit],
  ['implicit-def', RegFlag.implicit | RegFlag.def],
  ['def', RegFlag.def],
  ['dead', RegFlag.dead],
  ['killed', RegFlag.kill],
  ['undef', RegFlag.undef],
  ['internal', RegFlag.internal],
  ['early-clobber', RegFlag.earlyClobber],
  ['debug-use', RegFlag.debugUse],
  ['renamable', RegFlag.renamable],
]);

const INSTR_FLAGS = new Set(
  `frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw exact nofpexcept nomerge unpredictable
   noconvergent nneg disjoint nusw samesign inbounds`.split(/\s+/),
);

const ANNOTATIONS = new Set(
  `pre-instr-symbol post-instr-symbol heap-alloc-marker pcsections mmra cfi-type deactivation-symbol
   debug-instr-number debug-location`.split(/\s+/),
);

const MAX_SHARED_WORDS = 10_000;

let latest: WordTable | undefined;

/** Finds the word for a range of the text without allocating a string for it. */
export class WordTable {
  private buckets: (Word | undefined)[] = [undefined];
  private count = 0;

  /** The table of earlier files, while it is small: most words of one file are those of the next. */
  static shared(): WordTable {
    if (latest === undefined || latest.count > MAX_SHARED_WORDS) latest = new WordTable();
    return latest;
  }

  get(text: string, start: number, end: number, hash: number): Word {
    const length = end - start;
    for (let word = this.buckets[hash & (this.buckets.length - 1)]; word !== undefined; word = word.next) {
      if (word.hash !== hash || word.text.length !== length) continue;
      const known = word.text;
      let same = 0;
      while (same < length && known.charCodeAt(same) === text.charCodeAt(start + same)) same++;
      if (same === length) return word;
    }
    return this.add(text.slice(start, end), hash);
  }

  private add(slice: string, hash: number): Word {
    // A property key is interned by the engine, so later comparisons with literals take one step.
    const [text] = Object.keys({ __proto__: null, [slice]: 0 });
    const word: Word = {
      text,
      regFlags: REG_FLAGS.get(text) ?? 0,
      instrFlags: INSTR_FLAGS.has(text) ? [text] : undefined,
      asRegister: undefined,
      asSubReg: undefined,
      isAnnotation: ANNOTATIONS.has(text),
      hash,
      next: undefined,
    };
    if (++this.count > this.buckets.length) this.grow();
    this.link(word);
    return word;
  }

  private link(word: Word): void {
    const slot = word.hash & (this.buckets.length - 1);
    word.next = this.buckets[slot];
    this.buckets[slot] = word;
  }

  private grow(): void {
    const chains = this.buckets;
    this.buckets = new Array(Math.max(4096, chains.length * 4)).fill(undefined);
    for (let word of chains) {
      while (word !== undefined) {
        const next: Word | undefined = word.next;
        this.link(word);
        word = next;
      }
    }
  }
}
