import type { IrFunction } from '../ir/function.js';
import { IrFlag, type IrValue, type Value } from '../ir/values.js';
import { type AddressForm, addressFormOf } from './address-form.js';
import { comesFromOutside, mayEscape } from './captures.js';
import { DistanceProver, subtract } from './distance.js';
import { isIdentifiedObject, isLocalObject, objectOf, objectSize, stripCasts } from './objects.js';

/** How two accesses relate: `must` start at one address, and `partial` ones overlap for certain. */
export type AliasResult = 'no' | 'may' | 'partial' | 'must';

/** A target's own knowledge that two pointers never reach the same memory. */
export type DisjointRule = (a: IrValue, b: IrValue) => boolean;

/** The size of an access that may reach any distance from its pointer, either way. */
export const ANY_SIZE = -1;

const MAX_QUERY_DEPTH = 512;

/** What is asked about a pointer again and again. */
interface Pointer {
  readonly id: number;
  /** Without casts. */
  readonly value: Value;
  readonly object: Value;
  readonly isIdentified: boolean;
  readonly isLocal: boolean;
  readonly isArgument: boolean;
  readonly isFromOutside: boolean;
  /** Points nowhere, so that an access through it is undefined. */
  readonly isInvalid: boolean;
  readonly dereferenceableBytes: number;
  /** The most bytes that can be accessed in the object. */
  readonly capacity: number;
  form: AddressForm | undefined;
}

function merge(a: AliasResult, b: AliasResult): AliasResult {
  if (a === b) return a;
  return a === 'no' || a === 'may' || b === 'no' || b === 'may' ? 'may' : 'partial';
}

function startsObject({ opcode }: Value): boolean {
  return opcode === 'alloca' || opcode === 'variable';
}

/** Decides aliasing from how pointers are computed, with the power of LLVM's `BasicAA`. */
export class PointerAnalysis {
  private readonly pointers = new Map<Value, Pointer>();
  private readonly escapes = new Map<Value, boolean>();
  private readonly prover = new DistanceProver();
  private depth = 0;
  /** Set below a `phi`, where the two pointers may come from different iterations of a loop. */
  private mayCrossIterations = false;

  // Questions about `phi`s recur. One that is still open is assumed to give 'no'; if it then does not, the answers
  // found meanwhile are withdrawn.
  private readonly answers = new Map<string, AliasResult | 'open' | 'assumed'>();
  private readonly journal: string[] = [];

  constructor(
    private readonly fn: IrFunction,
    private readonly areDisjoint: DisjointRule | undefined,
  ) {}

  /** The answer from the pointers alone, before the target's rule has its say. */
  compare(first: Value, firstSize: number, second: Value, secondSize: number): AliasResult {
    if (firstSize === 0 || secondSize === 0) return 'no';
    const a = this.pointer(first);
    const b = this.pointer(second);
    if (a.value.opcode === 'undef' || b.value.opcode === 'undef') return 'no';
    if (a === b && this.isStable(a.value)) return 'must';
    if (a.isInvalid || b.isInvalid) return 'no';
    if (a.object !== b.object && (this.cannotReach(a, b) || this.cannotReach(b, a))) return 'no';
    if (b.capacity < Math.max(firstSize, a.dereferenceableBytes)) return 'no';
    if (a.capacity < Math.max(secondSize, b.dereferenceableBytes)) return 'no';
    if (this.depth >= MAX_QUERY_DEPTH) return 'may';

    const isUnbounded = firstSize === ANY_SIZE || secondSize === ANY_SIZE;
    this.depth++;
    const result = isUnbounded ? this.takeApart(a, ANY_SIZE, b, ANY_SIZE) : this.takeApart(a, firstSize, b, secondSize);
    if (--this.depth === 0) this.journal.length = 0;
    return result;
  }

  private alias(first: Value, firstSize: number, second: Value, secondSize: number): AliasResult {
    const result = this.compare(first, firstSize, second, secondSize);
    return result === 'may' && this.areDisjoint?.(first, second) ? 'no' : result;
  }

  private pointer(written: Value): Pointer {
    let pointer = this.pointers.get(written);
    if (pointer === undefined) {
      const value = stripCasts(written);
      pointer = this.pointers.get(value) ?? this.describe(value);
      this.pointers.set(written, pointer).set(value, pointer);
    }
    return pointer;
  }

  private describe(value: Value): Pointer {
    const object = objectOf(value);
    const size = objectSize(object);
    const align = object.definition.promises.align || 1;
    return {
      id: this.pointers.size,
      value,
      object,
      isIdentified: isIdentifiedObject(object),
      isLocal: isLocalObject(object),
      isArgument: (object.opcode === 'extractvalue' ? object.operands[0] : object).opcode === 'argument',
      isFromOutside: comesFromOutside(object),
      isInvalid:
        object.opcode === 'null' && object.addressSpace === 0 && !this.fn.attributes.has('null_pointer_is_valid'),
      dereferenceableBytes: value.definition.promises.dereferenceableBytes ?? objectSize(value) ?? 0,
      // A load may read past the end of an object as far as its alignment allows.
      capacity: size === undefined ? Number.POSITIVE_INFINITY : Math.ceil(size / align) * align,
      form: undefined,
    };
  }

  /** For pointers with different underlying objects. */
  private cannotReach(pointer: Pointer, other: Pointer): boolean {
    if (pointer.isIdentified && other.isIdentified) return true;
    if (!other.isLocal) return false;
    if (pointer.isArgument) return true;
    if (!pointer.isFromOutside) return false;
    const escapes = this.escapes.get(other.object) ?? mayEscape(this.fn, other.object);
    this.escapes.set(other.object, escapes);
    return !escapes;
  }

  private readonly isStable = (value: Value): boolean =>
    !this.mayCrossIterations || (value.owner ? !value.owner.mayRepeat(value.block) : value.opcode !== 'unknown');

  private takeApart(a: Pointer, aSize: number, b: Pointer, bSize: number): AliasResult {
    const aOpcode = a.value.opcode;
    const bOpcode = b.value.opcode;
    let result: AliasResult = 'may';
    if (aOpcode === 'getelementptr') result = this.byOffsets(a, aSize, b, bSize);
    else if (bOpcode === 'getelementptr') result = this.byOffsets(b, bSize, a, aSize);
    if (result !== 'may') return result;

    if (aOpcode === 'phi' || bOpcode === 'phi' || aOpcode === 'select' || bOpcode === 'select') {
      result = this.byChoices(a, aSize, b, bSize);
    }
    if (result !== 'may' || a.object !== b.object) return result;
    const size = objectSize(a.object);
    return size === aSize || size === bSize ? 'partial' : 'may';
  }

  private byObjects(a: Pointer, b: Pointer): AliasResult {
    return this.alias(a.object, ANY_SIZE, b.object, ANY_SIZE) === 'no' ? 'no' : 'may';
  }

  private formOf(pointer: Pointer): AddressForm {
    pointer.form ??= addressFormOf(pointer.value, this.fn.module.layout);
    return pointer.form;
  }

  /** `a` is a `getelementptr`. */
  private byOffsets(a: Pointer, aSize: number, b: Pointer, bSize: number): AliasResult {
    if (aSize === ANY_SIZE) return b.value.opcode === 'getelementptr' ? this.byObjects(a, b) : 'may';
    const aForm = this.formOf(a);
    const bForm = this.formOf(b);
    if (aForm.base === a.value && bForm.base === b.value) return 'may';
    if (aForm.width !== bForm.width) return this.byObjects(a, b);
    return aForm.terms.length < bForm.terms.length
      ? this.byDistance(bForm, bSize, aForm, aSize)
      : this.byDistance(aForm, aSize, bForm, bSize);
  }

  private byDistance(a: AddressForm, aSize: number, b: AddressForm, bSize: number): AliasResult {
    const distance = subtract(a, b, this.isStable);
    const { offset } = distance;
    const isConstant = distance.terms.length === 0;
    if (isConstant) {
      // An access in bounds cannot lie wholly before the start of its object.
      if (a.flags & IrFlag.inbounds && offset >= bSize && startsObject(b.base)) return 'no';
      if (b.flags & IrFlag.inbounds && offset <= -aSize && startsObject(a.base)) return 'no';
      if (offset === 0n) return this.alias(a.base, aSize, b.base, bSize);
    }
    const isOneBase = a.base === b.base && a.base.opcode !== 'undef' && this.isStable(a.base);
    const bases = isOneBase ? 'must' : this.alias(a.base, ANY_SIZE, b.base, ANY_SIZE);
    if (bases !== 'must') return bases === 'no' ? 'no' : 'may';
    if (isConstant) return offset >= bSize || offset <= -aSize ? 'no' : 'partial';
    return this.prover.areApart(distance, BigInt(aSize), BigInt(bSize), this.isStable, this.mayCrossIterations)
      ? 'no'
      : 'may';
  }

  private byChoices(a: Pointer, aSize: number, b: Pointer, bSize: number): AliasResult {
    const halves = [`${a.id}:${aSize}`, `${b.id}:${bSize}`];
    const key = `${(a.id < b.id ? halves : halves.reverse()).join()},${this.mayCrossIterations}`;
    const known = this.answers.get(key);
    if (known === 'open' || known === 'assumed') {
      this.answers.set(key, 'assumed');
      return 'no';
    }
    if (known) return known;

    const journalLength = this.journal.length;
    this.answers.set(key, 'open');
    let result: AliasResult = 'may';
    if (a.value.opcode === 'phi') result = this.byPhi(a.value, aSize, b.value, bSize);
    else if (b.value.opcode === 'phi') result = this.byPhi(b.value, bSize, a.value, aSize);
    if (result === 'may' && a.value.opcode === 'select') result = this.bySelect(a.value, aSize, b.value, bSize);
    else if (result === 'may' && b.value.opcode === 'select') result = this.bySelect(b.value, bSize, a.value, aSize);

    if (result !== 'no' && this.answers.get(key) === 'assumed') {
      result = 'may';
      for (const withdrawn of this.journal.splice(journalLength)) this.answers.delete(withdrawn);
    }
    this.answers.set(key, result);
    if (result !== 'may') this.journal.push(key);
    return result;
  }

  private byPairs(pairs: readonly (readonly [Value, Value])[], firstSize: number, secondSize: number): AliasResult {
    let result: AliasResult | undefined;
    for (const [first, second] of pairs) {
      const one = this.alias(first, firstSize, second, secondSize);
      result = merge(result ?? one, one);
      if (result === 'may') break;
    }
    return result ?? 'may';
  }

  private bySelect(select: Value, size: number, other: Value, otherSize: number): AliasResult {
    const [condition, ...arms] = select.operands;
    const isParallel = other.opcode === 'select' && other.operands[0] === condition && this.isStable(condition);
    return this.byPairs(
      arms.map((arm, index) => [arm, isParallel ? other.operands[index + 1] : other]),
      size,
      otherSize,
    );
  }

  private byPhi(phi: Value, size: number, other: Value, otherSize: number): AliasResult {
    if (other.opcode === 'phi' && other.block === phi.block && !this.mayCrossIterations) {
      const partners = new Map(other.definition.labels.map((label, index) => [label, other.operands[index]]));
      const pairs = phi.operands.map(
        (own, index) => [own, partners.get(phi.definition.labels[index]) ?? other] as const,
      );
      return this.byPairs(pairs, size, otherSize);
    }

    const incoming = [...new Set(phi.operands)].filter((value) => value !== phi);
    const sources = incoming.filter((value) => objectOf(value) !== phi);
    // To bound the work, LLVM follows a `phi` among the operands only if it is the only source.
    const phis = incoming.filter((value) => value.opcode === 'phi').length;
    if (phis > 1 || (phis === 1 && sources.length > 1)) return 'may';

    const advances = sources.length < incoming.length;
    const crossed = this.mayCrossIterations;
    this.mayCrossIterations = true;
    const result = this.byPairs(
      sources.map((source) => [source, other]),
      advances ? ANY_SIZE : size,
      otherSize,
    );
    this.mayCrossIterations = crossed;
    return advances && result !== 'no' ? 'may' : result;
  }
}
