import type { FrameObject, PseudoSource } from '../model.js';
import type { Scanner } from './scanner.js';

type Entry = Readonly<Record<string, unknown>>;

/** The mappings in a YAML list; anything else gives none. */
export function entriesOf(list: unknown): Entry[] {
  return Array.isArray(list) ? list.filter((entry) => typeof entry === 'object' && entry !== null) : [];
}

function numberIn(value: unknown): number {
  return typeof value === 'object' ? 0 : Number(value ?? 0);
}

interface Slot extends FrameObject {
  readonly pseudo: PseudoSource;
  /** What llc prints after the object's number, unquoted: a dot and the `alloca`'s name. */
  readonly suffix: string;
}

/** A function's stack objects, and the rest of the memory that has no IR value. */
export class Frame {
  private readonly indexByName = new Map<string, number>();
  private readonly slots = new Map<number, Slot>();
  private readonly pseudos = new Map<string, PseudoSource>();

  constructor(properties: Entry) {
    for (const [position, entry] of entriesOf(properties.fixedStack).entries()) this.add(-1 - position, entry);
    for (const [position, entry] of entriesOf(properties.stack).entries()) this.add(position, entry);
  }

  private add(index: number, entry: Entry): void {
    const isFixed = index < 0;
    const isSpillSlot = entry.type === 'spill-slot';
    const name = `%${isFixed ? 'fixed-stack' : 'stack'}.${numberIn(entry.id)}`;
    const pseudo = {
      name,
      isConstant: isFixed && !isSpillSlot && entry.isImmutable === true,
      isAliased: !isSpillSlot && (!isFixed || entry.isAliased === true),
      mayAliasIr: !isSpillSlot,
    };
    this.indexByName.set(name, index);
    this.slots.set(index, {
      offset: numberIn(entry.offset),
      size: numberIn(entry.size),
      isFixed,
      isSpillSlot,
      pseudo,
      suffix: typeof entry.name === 'string' && /^.+$/.test(entry.name) ? `.${entry.name}` : '',
    });
  }

  object(index: number): Slot | undefined {
    return this.slots.get(index);
  }

  /** Reads `%stack.N` or `%fixed-stack.N` as a frame index, if that is what stands here. */
  readIndex(scanner: Scanner): number | undefined {
    const isFixed = scanner.acceptText('%fixed-stack.');
    if (!isFixed && !scanner.acceptText('%stack.')) return undefined;
    const name = `%${isFixed ? 'fixed-stack' : 'stack'}.${scanner.unsigned()}`;
    const list = isFixed ? 'fixedStack' : 'stack';
    const index = this.indexByName.get(name) ?? scanner.fail(`${name} is not defined: add it to the '${list}' list`);
    const suffix = this.slots.get(index)?.suffix;
    if (!suffix || !scanner.acceptText(suffix)) scanner.skipSuffix();
    return index;
  }

  /** `name` is `stack`, `got`, `jump-table`, `constant-pool`, or starts with `call-entry` or `custom`. */
  pseudo(name: string): PseudoSource {
    let pseudo = this.pseudos.get(name);
    if (pseudo === undefined) {
      const isCustom = name.startsWith('custom');
      const isConstant = name === 'got' || name === 'jump-table' || name === 'constant-pool';
      pseudo = { name, isConstant, isAliased: isCustom, mayAliasIr: isCustom || name === 'stack' };
      this.pseudos.set(name, pseudo);
    }
    return pseudo;
  }
}
