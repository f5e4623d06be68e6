/** An IR type, with its place in memory. */
export interface IrType {
  readonly kind: 'integer' | 'float' | 'pointer' | 'vector' | 'array' | 'struct' | 'other';
  /** Of an integer, a float or a pointer; otherwise 0. */
  readonly bits: number;
  readonly addressSpace: number;
  /** In bytes, with the padding that an array would add; undefined if unknown or scalable. */
  readonly size: number | undefined;
  /** In bytes. */
  readonly align: number;
  /** The fields of a struct, or the one element type of an array or a vector. */
  readonly members: readonly IrType[];
  /** Of a struct's fields, in bytes. */
  readonly offsets: readonly number[];
}

function irType(parts: Partial<IrType>): IrType {
  const { kind = 'other', bits = 0, addressSpace = 0, size, align = 1, members = [], offsets = [] } = parts;
  return { kind, bits, addressSpace, size, align, members, offsets };
}

export const UNKNOWN_TYPE = irType({});

const LLVM_DEFAULTS = 'p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128';
/** For IR without a `target datalayout`, to which llc gives the target's. */
const CPU_LAYOUT = 'p270:32:32-p271:32:32-i64:64-i128:128-f80:128';
const AMDGPU_LAYOUT =
  'p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64';

function roundUp(size: number, align: number): number {
  return Math.ceil(size / align) * align;
}

/** Sizes and alignments, as a `target datalayout` string gives them. */
export class DataLayout {
  /** The numbers after each specification's name, such as `p3` or `i64`. */
  private readonly specs = new Map<string, number[]>();
  private readonly scalars = new Map<string, IrType>();

  constructor(text: string | undefined, triple: string | undefined) {
    const fallback = triple && !triple.startsWith('amdgcn') ? CPU_LAYOUT : `${CPU_LAYOUT}-${AMDGPU_LAYOUT}`;
    for (const spec of `${LLVM_DEFAULTS}-${text || fallback}`.split('-')) {
      const [name, ...numbers] = spec.split(':');
      if (numbers.length > 0 && numbers.every((number) => /^[1-9]\d{0,3}$/.test(number))) {
        this.specs.set(name === 'p' ? 'p0' : name, numbers.map(Number));
      }
    }
  }

  private pointerSpec(addressSpace: number): readonly number[] {
    return this.specs.get(`p${addressSpace}`) ?? this.specs.get('p0') ?? [];
  }

  pointerBits(addressSpace: number): number {
    return this.pointerSpec(addressSpace)[0];
  }

  /** The width in which offsets from a pointer are computed. */
  indexBits(addressSpace: number): number {
    const spec = this.pointerSpec(addressSpace);
    return spec[3] ?? spec[0];
  }

  pointer(addressSpace: number): IrType {
    return this.scalar(`p${addressSpace}`, () => {
      const [bits, alignBits = bits] = this.pointerSpec(addressSpace);
      return irType({ ...this.sized('pointer', bits, alignBits), addressSpace });
    });
  }

  integer(bits: number): IrType {
    return this.scalar(`i${bits}`, () => {
      const widths = [...this.specs.keys()].filter((name) => /^i\d+$/.test(name)).map((name) => Number(name.slice(1)));
      const nearest = Math.min(...widths.filter((width) => width >= bits), Math.max(...widths));
      return this.sized('integer', bits, this.specs.get(`i${nearest}`)?.[0]);
    });
  }

  float(bits: number): IrType {
    return this.scalar(`f${bits}`, () => this.sized('float', bits, this.specs.get(`f${bits}`)?.[0]));
  }

  vector(count: number, element: IrType, isScalable: boolean): IrType {
    const bits = count * element.bits;
    const { size, align } = this.sized('vector', bits, this.specs.get(`v${bits}`)?.[0]);
    return irType({ kind: 'vector', size: isScalable || bits === 0 ? undefined : size, align, members: [element] });
  }

  array(count: number, element: IrType): IrType {
    const size = element.size === undefined ? undefined : count * element.size;
    return irType({ kind: 'array', size: exactly(size), align: element.align, members: [element] });
  }

  struct(members: readonly IrType[], isPacked: boolean): IrType {
    let end = 0;
    let align = 1;
    const offsets = members.map((member) => {
      const offset = isPacked ? end : roundUp(end, member.align);
      if (!isPacked) align = Math.max(align, member.align);
      end = offset + (member.size ?? Number.NaN);
      return offset;
    });
    return irType({ kind: 'struct', size: exactly(roundUp(end, align)), align, members, offsets });
  }

  private scalar(key: string, create: () => IrType): IrType {
    let type = this.scalars.get(key);
    if (type === undefined) {
      type = create();
      this.scalars.set(key, type);
    }
    return type;
  }

  /** Without a stated alignment, a type is aligned to the power of two that holds it. */
  private sized(kind: IrType['kind'], bits: number, alignBits = 2 ** Math.ceil(Math.log2(bits))): IrType {
    const align = Math.max(1, Math.ceil(alignBits / 8));
    return irType({ kind, bits, size: exactly(roundUp(Math.ceil(bits / 8), align)), align });
  }
}

function exactly(size: number | undefined): number | undefined {
  return Number.isSafeInteger(size) ? size : undefined;
}
