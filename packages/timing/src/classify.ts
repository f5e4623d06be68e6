// The rules go by parts of names that mnemonics and MIR's opcodes have in common, so both get the same cost.

import { File, opcodeLike, Queue, queuesOf } from '@ms/assembly/internal';
import { type Cost, FREE, Pipe, Port, Role } from './cost.js';
import type { Machine } from './machine.js';

const CONTROL: [RegExp, Role][] = [
  [/^s_(delay_alu|clause|wait_alu|waitcnt_depctr|wait_xcnt|code_end|inst_prefetch|set_inst_prefetch)/, Role.free],
  [/^s_wait/, Role.wait],
  [/^s_(nop|sleep)/, Role.nop],
  [/^s_setprio$/, Role.priority],
  [/^s_c?branch/, Role.branch],
  [/^s_barrier_signal/, Role.barrierSignal],
  [/^s_barrier_wait/, Role.barrierWait],
  [/^s_barrier$/, Role.barrier],
  [/^(s_(endpgm|set_?pc|swap_?pc|call)|si_(call|tcreturn|return))/, Role.drain],
];

const SCALAR_ACCESS = /^s_(load|store|buffer_|scratch_|atomic_|dcache|mem(real)?time|sendmsg_rtn)/;
const VECTOR_ACCESS = /^(buffer|tbuffer|global|scratch|flat|image|cluster|tensor)_/;
const CACHE_CONTROL = /^(buffer|global)_(gl[01]_inv|inv|wb|prefetch)/;
const MATRIX = /^v_(s?mfmac?|wmma|swmmac)_.*?(\d+)x(\d+)x(\d+)/;
const TRANSCENDENTAL = /^v_(s_)?(exp|log|rcp|rsq|sqrt|sin|cos|tanh)_/;
/** From gfx11 a second ALU has these, and takes the upper half of a wave64. [ACO] */
const DUAL =
  /^v_((fmac?|fmaak|fmamk|mul|add|sub|subrev|min|max|dot2c)(_num)?_f(32|16)|(mov|cndmask|and|lshlrev)_b32|add(_nc)?_u32)/;
const MULTIPLY = /^v_(mul_(lo|hi)_[iu]32|mad_(co_|nc_)?[iu]64_|mul_u64|m?qsad)/;

export const isMatrix = (name: string): boolean => MATRIX.test(name.toLowerCase());

/** The bytes that each lane moves, counting at least a register. */
function widthOf(name: string): number {
  const dwords = /dwordx(\d+)|format_(?:d16_)?(x[yzw]*)/.exec(name);
  if (dwords) return 4 * (dwords[2]?.length ?? Number(dwords[1]));
  if (name.startsWith('image_')) return 16;
  const bits = Number(/_[biuf](64|96|128)/.exec(name)?.[1] ?? 32);
  return (/(read|write|xchg)2|2addr/.test(name) ? 2 : 1) * (bits / 8);
}

function matrixCost(name: string, [, kind, rows, columns, depth]: readonly string[], machine: Machine): Cost {
  const { family, issueClocks, matrixIssueClocks, vectorLatency } = machine;
  const products = Number(rows) * Number(columns) * Number(depth) * Number(/_(\d+)b_/.exec(name)?.[1] ?? 1);
  const base = { ...FREE, products, role: Role.matrix, port: Port.vector, issue: issueClocks, pipe: Pipe.matrix };
  if (kind.includes('wmma') || kind === 'swmmac') {
    const isNarrow = family === 'gfx1100' ? /iu4/.test(name) : /iu[48]|[fb]p?f?8|f4/.test(name);
    const service = (family === 'gfx1100' ? 32 : 16) / (isNarrow ? 2 : 1);
    return { ...base, hold: service, service, latency: vectorLatency - issueClocks };
  }
  // The first processors with MFMAs take 2 clocks a row. From gfx942 on, single blocks of short types take half that.
  const isDouble = name.includes('f64');
  const hasBlocks = /_\d+b_|32x32x[124]_?(f32|b?f16|i8)|16x16x[14]_?(f32|b?f16|i8)|4x4x/.test(name);
  const isLater = family === 'gfx942' || family === 'gfx950';
  const hasEightBits = name.includes('f8f6f4') && !/_f[46]_f[46]/.test(name);
  let service = 2 * Number(rows);
  if (isDouble) service = rows === '4' ? 16 : family === 'gfx950' ? 64 : 32;
  else if (isLater && !hasBlocks && !hasEightBits) service /= 2;
  const sharesVectorUnit = isDouble || (isLater && /\d(_\d+b)?_?f32/.test(name));
  const hold = sharesVectorUnit ? service : Math.max(matrixIssueClocks, kind === 'smfmac' ? 8 : 0);
  return { ...base, hold, service };
}

function vectorCost(name: string, machine: Machine): Cost {
  const { issueClocks, vectorLatency, transcendentalClocks, subtarget } = machine;
  const isRdna = subtarget.generation >= 10;
  const passes = isRdna && !(subtarget.generation >= 11 && DUAL.test(name)) ? subtarget.wavefrontSize / 32 : 1;
  const base = { ...FREE, role: Role.vector, port: Port.vector, issue: issueClocks * passes };
  const isDouble = name.includes('f64');
  if (TRANSCENDENTAL.test(name)) {
    const clocks = passes * (isDouble ? Math.max(machine.doubleClocks, transcendentalClocks) : transcendentalClocks);
    const slow = { ...base, role: Role.transcendental };
    if (!isRdna) return { ...slow, hold: clocks, latency: clocks };
    return { ...slow, hold: passes, pipe: Pipe.transcendental, service: clocks, latency: vectorLatency + 1 };
  }
  let clocks = issueClocks;
  if (isDouble) clocks = machine.doubleClocks;
  else if (MULTIPLY.test(name)) clocks = machine.multiplyClocks;
  else if (/_[biu]64/.test(name)) clocks = machine.wideIntegerClocks;
  const role = machine.packedGap >= 0 && name.startsWith('v_pk_') ? Role.packed : Role.vector;
  return { ...base, role, hold: clocks * passes, latency: vectorLatency + clocks * passes - issueClocks };
}

function ldsCost(name: string, machine: Machine): Cost {
  const { issueClocks, busySimds, subtarget } = machine;
  const bytes = widthOf(name) * subtarget.wavefrontSize;
  const isStore = !/^ds_(read|load|b?permute|swizzle)|rtn/.test(name);
  const conflicts = /permute|swizzle/.test(name) ? 1 : machine.bankConflicts;
  // A store sends its addresses and then its data, at half the bus's rate. Its wave waits for that, and half the time
  // for the other SIMD of the pair as well.
  const sent = (2 * (bytes + 4 * subtarget.wavefrontSize)) / machine.ldsBusBytesPerClock;
  const onBus = (isStore ? sent : bytes / machine.ldsBusBytesPerClock) * Math.ceil(busySimds / 2);
  return {
    role: isStore ? Role.ldsStore : Role.ldsLoad,
    port: Port.lds,
    issue: Math.ceil(Math.max(issueClocks, isStore ? (sent + onBus) / 2 : 0)),
    hold: issueClocks,
    pipe: Pipe.lds,
    service: Math.ceil(Math.max(onBus, (conflicts * bytes * busySimds) / machine.ldsBytesPerClock)),
    latency: machine.ldsLatency,
    traffic: 0,
    products: 0,
    bytes: 0,
    counters: 0,
  };
}

function memoryCost(name: string, machine: Machine, hasResult: boolean, isStreamed: boolean): Cost {
  const { issueClocks, subtarget } = machine;
  const isStore = name.includes('_store') || (name.includes('atomic') && !hasResult);
  const bytes = widthOf(name) * subtarget.wavefrontSize;
  const data = name.startsWith('scratch_') ? 'scratch' : isStreamed ? 'streamed' : 'plain';
  return {
    role: isStore ? Role.store : Role.load,
    port: Port.memory,
    issue: issueClocks,
    hold: issueClocks,
    pipe: Pipe.memory,
    service: Math.ceil((bytes * machine.busySimds) / machine.memoryBytesPerClock),
    latency: machine.loadLatency(bytes, data),
    traffic: Math.round(bytes * machine.busySimds * machine.clocksPerByte(data)),
    products: 0,
    bytes,
    counters: 0,
  };
}

/**
 * The cost of an instruction, from its name in lower case. `hasResult` tells an atomic that returns a value from one
 * that does not. Any name that no rule knows costs as much as a simple vector instruction.
 */
function classify(name: string, machine: Machine, hasResult: boolean, isStreamed: boolean): Cost {
  const { issueClocks } = machine;
  const slot = { ...FREE, issue: issueClocks, hold: issueClocks };
  const role = CONTROL.find(([pattern]) => pattern.test(name))?.[1];
  if (role !== undefined) return role === Role.free ? FREE : { ...slot, role };
  if (SCALAR_ACCESS.test(name)) {
    return { ...slot, role: Role.scalarLoad, port: Port.scalar, latency: machine.scalarLoadLatency };
  }
  if (CACHE_CONTROL.test(name) && countersOf(name, machine, false) !== 0) {
    return { ...slot, role: Role.load, port: Port.memory, latency: machine.loadLatency(0, 'plain') };
  }
  if (/^si?_/.test(name) || CACHE_CONTROL.test(name)) {
    return { ...slot, role: Role.scalar, port: Port.scalar, latency: machine.scalarLatency };
  }
  if (/^(exp(ort)?(_|$)|l?ds_(param|direct)_load)/.test(name)) {
    return { ...slot, role: Role.export, port: Port.lds, latency: machine.ldsLatency };
  }
  if (name.startsWith('ds_')) return ldsCost(name, machine);
  if (VECTOR_ACCESS.test(name)) return memoryCost(name, machine, hasResult, isStreamed);
  const matrix = MATRIX.exec(name);
  return matrix ? matrixCost(name, matrix, machine) : vectorCost(name, machine);
}

function countersOf(name: string, { subtarget }: Machine, hasResult: boolean): number {
  const isQuiet = name.includes('atomic') && !hasResult;
  const queues = queuesOf(opcodeLike(name, isQuiet ? 'quiet' : '', subtarget), subtarget) ?? [];
  return queues.reduce((bits: number, queue, counter) => (queue === Queue.none ? bits : bits | (1 << counter)), 0);
}

/** Remembers the cost of each name. */
export function classifier(machine: Machine): (name: string, hasResult?: boolean, isStreamed?: boolean) => Cost {
  const known = Array.from({ length: 4 }, () => new Map<string, Cost>());
  return (name, hasResult = false, isStreamed = false) => {
    const costs = known[Number(hasResult) + 2 * Number(isStreamed)];
    if (!costs.has(name))
      costs.set(name, {
        ...classify(name, machine, hasResult, isStreamed),
        counters: countersOf(name, machine, hasResult),
      });
    return costs.get(name) as Cost;
  };
}

/** On RDNA: the cost of a vector instruction that reads these registers, with a clock more if one bank holds too many. */
export function withBankConflict(cost: Cost, registers: readonly number[], { bankReads }: Machine): Cost {
  if (bankReads === 0 || cost.role !== Role.vector || registers.length <= bankReads) return cost;
  const reads = [0, 0, 0, 0];
  for (const register of new Set(registers)) if (register < File.a) reads[register % reads.length]++;
  if (Math.max(...reads) <= bankReads) return cost;
  return { ...cost, issue: cost.issue + 1, hold: cost.hold + 1, latency: cost.latency + 1 };
}
