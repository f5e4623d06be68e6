// What the CPU targets have in common.
import type { RegClass } from '@ms/machine-model/internal';
import type { MachineFunction } from '@ms/mir';
import type { Code } from './code.js';

/** In bytes, in the ABIs of all of them. */
const STACK_ALIGNMENT = 16;

/** The facts about a stack frame that decide which registers must point into it. */
export interface Frame {
  readonly isRealigned: boolean;
  readonly hasVariableSize: boolean;
  readonly hasFunclets: boolean;
  /** Unless the largest call frame is known to be empty. */
  readonly mayPushArguments: boolean;
  /** For a reason that holds on every CPU; each has more of its own. */
  readonly reservesFramePointer: boolean;
  /** A field of `frameInfo`; true is 1, and a missing one 0. */
  field(key: string): number;
}

export function frameOf({ properties, attributes }: MachineFunction): Frame {
  const info = (properties.frameInfo ?? {}) as Record<string, unknown>;
  const objects = (Array.isArray(properties.stack) ? properties.stack : []) as Record<string, unknown>[];
  const field = (key: string): number => (String(info[key]) === 'true' ? 1 : Number(info[key]) || 0);

  const isOveraligned =
    field('maxAlignment') > STACK_ALIGNMENT || objects.some((object) => Number(object?.alignment) > STACK_ALIGNMENT);
  const isRealigned = (isOveraligned || attributes.has('stackrealign')) && !attributes.has('no-realign-stack');
  const hasVariableSize = objects.some((object) => object?.type === 'variable-sized');
  const hasFunclets = String(properties.hasEHFunclets) === 'true';
  const policy = attributes.get('frame-pointer') ?? 'none';
  const isAskedFor = policy === 'non-leaf-no-reserve' ? field('hasCalls') === 1 : policy !== 'none';
  const isNeeded = ['isFrameAddressTaken', 'hasStackMap', 'hasPatchPoint'].some(field);
  const reservesFramePointer = isAskedFor || isNeeded || isRealigned || hasVariableSize || hasFunclets;
  const mayPushArguments = info.maxCallFrameSize !== 0;
  return { isRealigned, hasVariableSize, hasFunclets, mayPushArguments, reservesFramePointer, field };
}

/** A region too short to fill half of the integer registers is not worth tracking pressure in. */
export function isWorthTracking(code: Code, integers: RegClass | undefined, instrCount: number): boolean {
  let allocatable = 0;
  for (const reg of integers?.allocationOrder ?? []) if (!code.isReserved(reg)) allocatable++;
  return instrCount > allocatable >> 1;
}

/** Remembers a fact about each opcode, so that it can be worked out from the name. */
export function perOpcode<T>(compute: (opcode: string) => T): (opcode: string) => T {
  const known = new Map<string, T>();
  return (opcode) => {
    if (!known.has(opcode)) known.set(opcode, compute(opcode));
    return known.get(opcode) as T;
  };
}
