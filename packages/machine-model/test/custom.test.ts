import { describe, expect, test } from 'vitest';
import { defineModel, loadProcessor } from '../src/index.js';

function timing(processor, opcode, operands = []) {
  const schedClass = processor.schedClassOf(processor.instructions.get(opcode), (_, test) =>
    test?.({ opcode, operands }),
  );
  const { resources } = processor.model;
  return {
    ...schedClass,
    latencies: schedClass.writes.map((write) => write.latency),
    held: Object.fromEntries(schedClass.resources.map((use) => [resources[use.resource].name, use.releaseAt])),
  };
}

const toy = defineModel({
  version: 1,
  name: 'toy',
  procResources: { P0: {}, P1: { units: 2 }, P01: { group: ['P0', 'P1'] }, Port: { bufferSize: 0 } },
  predicates: {
    isZero: ({ operands }) => operands[1].value === 0,
    isOdd: ({ operands }) => operands[2].value % 2 === 1,
  },
  schedWrites: {
    Fast: { resources: ['P01'] },
    Slow: { latency: 5, microOps: 2, resources: [{ resource: 'P0', releaseAt: 3 }, 'Port'] },
    Either: { variants: [{ when: 'isZero', use: 'Fast' }, { use: 'Slow' }] },
  },
  schedReads: {
    Late: { cycles: 2, writes: ['Slow'] },
    Maybe: { variants: [{ when: 'isOdd', use: 'Late' }, { use: 'ReadDefault' }] },
  },
  isa: {
    registerClasses: { all: ['a', 'b', 'c'], low: ['a', 'b'] },
    opcodes: {
      TWO: { defs: 2, uses: 2, rw: ['Slow', 'Fast', 'ReadDefault', 'Late'] },
      PICK: { defs: 1, uses: 2, rw: ['Either', 'Maybe'] },
    },
  },
});

describe('an invented processor', async () => {
  const processor = await loadProcessor({ model: toy });

  test('writes add up, and a unit is charged to its groups', () => {
    const two = timing(processor, 'TWO');
    expect(two).toMatchObject({ latencies: [5, 1], microOps: 3 });
    expect(two.held).toEqual({ P0: 3, P01: 4, Port: 1 });
    expect(two.readAdvances).toEqual([{ use: 1, write: two.writes[0].write, cycles: 2 }]);
    expect(processor.model.resources[3]).toMatchObject({ name: 'P01', units: 3, members: [1, 2, 2] });
  });

  test.each([
    [0, 1, 1, 1],
    [0, 2, 1, 0],
    [7, 1, 5, 1],
    [7, 2, 5, 0],
  ])('two variants resolve apart for operands %i and %i', (first, second, latency, advances) => {
    const { latencies, readAdvances } = timing(processor, 'PICK', [{}, { value: first }, { value: second }]);
    expect([latencies[0], readAdvances.length]).toEqual([latency, advances]);
  });

  test('a class presses on the classes that hold it', () => {
    const { regClass, pressureSets } = processor.registers;
    expect(pressureSets.map((set) => set.limit)).toEqual([3, 2]);
    expect([regClass('all').pressureSets, regClass('low').pressureSets]).toEqual([[0], [0, 1]]);
  });

  test('a predicate that throws is named', () => {
    expect(() => timing(processor, 'PICK')).toThrow("model 'toy': predicates.isZero: failed on PICK");
  });
});

describe('a derived model', () => {
  const derive = (changes, cpu = 'gfx90a') =>
    loadProcessor({ cpu, model: { version: 1, name: 'what-if', ...changes } });

  test('changes a latency and nothing else', async () => {
    const slow = await derive({ instRW: [{ instregex: 'GLOBAL_LOAD', latency: 400 }] });
    expect(timing(slow, 'GLOBAL_LOAD_DWORD')).toMatchObject({ latencies: [400], held: { HWVMEM: 1 } });
    expect(timing(slow, 'GLOBAL_STORE_DWORD').latencies).toEqual([80]);
    expect(timing(await loadProcessor({ cpu: 'gfx90a' }), 'GLOBAL_LOAD_DWORD').latencies).toEqual([80]);
  });

  test('a later entry wins', async () => {
    const processor = await derive({
      schedWrites: { Long: { latency: 9, resources: ['HWSALU'] } },
      instRW: [
        { instrs: ['S_MOV_B32', 'S_MOV_B64'], rw: ['Long'] },
        { instrs: ['S_MOV_B64'], latency: 11 },
      ],
    });
    expect(['S_MOV_B32', 'S_MOV_B64'].map((opcode) => timing(processor, opcode).latencies[0])).toEqual([9, 11]);
  });

  test('takes the timing of its base, and keeps the features of the code', async () => {
    const processor = await derive({ base: 'gfx1100', issueWidth: 2 });
    expect(timing(processor, 'GLOBAL_LOAD_DWORD').latencies).toEqual([320]);
    expect([processor.model.issueWidth, processor.gcn.wavefrontSize]).toEqual([2, 64]);
  });

  test('more units widen the groups that hold them', async () => {
    const { model } = await derive({ procResources: { JALU0: { units: 3 } } }, 'btver2');
    expect(model.resources.find(({ name }) => name === 'JALU01').units).toBe(4);
  });

  test.each([
    [{ version: 2 }, 'version: must be 1'],
    [{ issueWith: 2 }, 'unrecognized key: "issueWith"'],
    [{ issueWidth: 0 }, 'issueWidth: too small'],
    [{ base: 'znver3' }, "base: 'znver3' is not a processor with the opcodes of gfx90a"],
    [{ schedWrites: { W: { latency: 1.5 } } }, 'schedWrites.W.latency: '],
    [{ schedWrites: { W: { resources: ['HWVMM'] } } }, "schedWrites.W.resources[0]: there is no resource 'HWVMM'"],
    [
      { schedWrites: { W: { resources: [{ resource: 'HWVMEM', acquireAt: 3, releaseAt: 2 }] } } },
      'schedWrites.W.resources[0]: `releaseAt` comes before',
    ],
    [{ schedWrites: { W: { variants: [{ use: 'W' }] } } }, 'schedWrites.W.variants[0].use: '],
    [{ schedWrites: { A: {}, W: { variants: [{ when: 'p', use: 'A' }] } } }, 'variants[0]: the last variant'],
    [{ schedWrites: { A: {}, W: { variants: [{ when: 'p', use: 'A' }, { use: 'A' }] } } }, "no predicate 'p'"],
    [{ schedReads: { R: { cycles: 1, writes: ['W'] } } }, 'schedReads.R.writes[0]: '],
    [{ schedWrites: { X: {} }, schedReads: { X: { cycles: 1 } } }, 'schedReads.X: a SchedWrite has this name too'],
    [{ procResources: { G: { group: ['G'] } } }, 'procResources.G.group: G is a group too'],
    [{ procResources: { HWVALU: { group: ['HWSALU'] } } }, 'procResources.HWVALU: '],
    [{ instRW: [{ instrs: ['V_NOPE'], latency: 1 }] }, "instRW[0].instrs[0]: there is no opcode 'V_NOPE'"],
    [{ instRW: [{ instregex: 'LOAD_DWORD', latency: 1 }] }, 'instRW[0].instregex: no opcode starts with'],
    [{ instRW: [{ instregex: '(', latency: 1 }] }, 'instRW[0].instregex: Invalid regular expression'],
    [{ instRW: [{ instrs: ['COPY'] }] }, 'instRW[0]: needs either `rw` or `latency`'],
    [{ instRW: [{ instrs: ['COPY'], rw: ['W'] }] }, "instRW[0].rw[0]: there is no SchedWrite or SchedRead 'W'"],
    [{ isa: { registerClasses: { GPR: ['a'] }, opcodes: {} } }, 'isa.registerClasses.GPR: must be lower-case'],
    [{ isa: { registerClasses: {}, opcodes: { OP: { defs: 1, rw: [] } } } }, 'isa.opcodes.OP.rw: needs a SchedWrite'],
    [{ isa: { registerClasses: {}, opcodes: {}, reserved: ['sp'] } }, "isa.reserved[0]: there is no register 'sp'"],
  ])('%j is refused', async (changes, message) => {
    const error = await derive(changes).catch((thrown) => thrown);
    expect(error.name).toBe('ModelError');
    expect(error.message).toMatch(/^model 'what-if': /);
    expect(error.message).toContain(message);
  });
});
