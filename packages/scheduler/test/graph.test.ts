import { expect, test } from 'vitest';
import { describeEdge } from '../src/internal.js';
import { scheduled, strategyOf } from './support.js';

/** The edges of each region, from the bottom region up. */
function edgesOf(body, options = {}) {
  const regions = [];
  const graph = (region) => {
    const { dag, exit } = region;
    const describe = (edge) =>
      `${dag.from(edge)}>${dag.to(edge) === exit ? 'exit' : dag.to(edge)} ${describeEdge(region, edge)}: ${dag.latency(edge)}`;
    regions.push(dag.items.flatMap((_, node) => dag.succs(node).map(describe)).sort());
  };
  scheduled(body, strategyOf({ heuristics: [] }), { ...options, observer: { graph } });
  return regions;
}

test('lanes of one register depend only on themselves', () => {
  const body = `
bb.0:
  undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec
  %0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
  %1:vgpr_32 = V_MOV_B32_e32 %0.sub0, implicit $exec
  %0.sub0:vreg_64 = V_MOV_B32_e32 2, implicit $exec
  S_ENDPGM 0, implicit %0`;
  expect(edgesOf(body)).toEqual([
    [
      '0>2 data edge on %0: 1',
      '0>3 output edge on %0: 1',
      '1>exit data edge on %0: 1',
      '2>3 anti edge on %0: 0',
      '3>exit data edge on %0: 1',
    ],
  ]);
});

test('dead writes of a physical register pass each other, but not a live one', () => {
  const body = `
bb.0:
  S_CMP_EQ_U32 0, 1, implicit-def $scc
  $sgpr0 = S_CSELECT_B32 0, 1, implicit $scc
  $sgpr1 = S_NOT_B32 0, implicit-def dead $scc
  $sgpr2 = S_NOT_B32 0, implicit-def dead $scc
  S_ENDPGM 0`;
  expect(edgesOf(body, { phase: 'post-ra' })).toEqual([
    [
      '0>1 data edge on $scc: 1',
      '0>2 output edge on $scc: 1',
      '0>3 output edge on $scc: 1',
      '1>2 anti edge on $scc: 0',
      '1>3 anti edge on $scc: 0',
    ],
  ]);
});

test('accesses wait for those that they may alias, and all wait for a barrier', () => {
  const body = `
bb.0:
  DS_WRITE_B32_gfx9 undef $vgpr0, undef $vgpr1, 0, 0, implicit $exec :: (store (s32), addrspace 3)
  $vgpr2 = DS_READ_B32_gfx9 undef $vgpr0, 4, 0, implicit $exec :: (load (s32), addrspace 3)
  $vgpr3 = DS_READ_B32_gfx9 undef $vgpr0, 0, 0, implicit $exec :: (load (s32), addrspace 3)
  S_BARRIER
  S_ENDPGM 0`;
  expect(edgesOf(body, { phase: 'post-ra' })[0].filter((edge) => !edge.includes('exit'))).toEqual([
    '0>2 memory edge: 1',
    '0>3 barrier edge: 0',
    '1>3 barrier edge: 0',
    '2>3 barrier edge: 0',
  ]);
});

test('a bundle depends on what its members touch, even if its header says nothing', () => {
  const body = `
bb.0:
  $vgpr0 = V_MOV_B32_e32 0, implicit $exec
  BUNDLE {
    $vgpr1 = V_MOV_B32_e32 $vgpr0, implicit $exec
  }
  $vgpr2 = V_MOV_B32_e32 $vgpr1, implicit $exec
  S_ENDPGM 0`;
  expect(edgesOf(body, { phase: 'post-ra' })).toEqual([['0>1 data edge on $vgpr0: 1', '1>2 data edge on $vgpr1: 1']]);
});

test('a write of exec splits a block, and the lower region comes first', () => {
  const body = `
bb.0:
  %0:sreg_64 = S_MOV_B64 0
  %1:sreg_32 = S_MOV_B32 %0.sub0
  $exec = S_MOV_B64 -1
  %2:sreg_32 = S_MOV_B32 0
  %3:sreg_32 = S_MOV_B32 %2
  S_ENDPGM 0`;
  expect(edgesOf(body)).toEqual([['0>1 data edge on %2: 1'], ['0>1 data edge on %0: 1']]);
});

test('past a thousand accesses, every store still precedes every later one that it may alias', () => {
  const store =
    '  FLAT_STORE_DWORD undef $vgpr0_vgpr1, undef $vgpr2, 0, 0, implicit $exec, implicit $flat_scr :: (store (s32))';
  const load =
    '  dead %N:vgpr_32 = FLAT_LOAD_DWORD undef $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32))';
  const loads = Array.from({ length: 1600 }, (_, i) => load.replace('N', i));
  let unordered = -1;
  const graph = ({ dag, instrs }) => {
    unordered = instrs.filter((_, node) => node > 0 && !dag.reaches(0, node)).length;
  };
  scheduled(`\nbb.0:\n${[store, ...loads].join('\n')}\n  S_ENDPGM 0`, strategyOf({ heuristics: [] }), {
    observer: { graph },
  });
  expect(unordered).toBe(0);
});
