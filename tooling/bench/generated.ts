/** Values that a new instruction may read: few enough to fit in registers, and enough to leave the scheduler choices. */
const WINDOW = 48;

/** MIR for gfx90a with one region: a quarter loads, a tenth stores, and the rest arithmetic on recent values. */
export function generatedRegion(size: number): string {
  let state = 1;
  const below = (bound: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const body = [
    '%0:vreg_64_align2 = COPY $vgpr0_vgpr1',
    '%1:vreg_64_align2 = COPY $vgpr2_vgpr3',
    '%2:vgpr_32 = COPY $vgpr4',
  ];
  let next = 3;
  const recent = (): string => `%${next - 1 - below(Math.min(WINDOW, next - 2))}`;
  while (body.length < size) {
    const kind = below(20);
    const offset = below(1024) * 4;
    if (kind < 5) {
      body.push(`%${next++}:vgpr_32 = GLOBAL_LOAD_DWORD %0, ${offset}, 0, implicit $exec :: (load (s32), addrspace 1)`);
    } else if (kind < 7) {
      body.push(`GLOBAL_STORE_DWORD %1, ${recent()}, ${offset}, 0, implicit $exec :: (store (s32), addrspace 1)`);
    } else {
      const inputs = `${recent()}, ${recent()}`;
      body.push(`%${next++}:vgpr_32 = nofpexcept V_ADD_F32_e32 ${inputs}, implicit $mode, implicit $exec`);
    }
  }
  const lines = ['liveins: $vgpr0_vgpr1, $vgpr2_vgpr3, $vgpr4', ...body, 'S_ENDPGM 0'];
  return `---\nname: generated\ntracksRegLiveness: true\nbody: |\n  bb.0:\n${lines.map((line) => `    ${line}\n`).join('')}...\n`;
}
