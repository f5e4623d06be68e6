// Times the check of a kernel of about 5,000 instructions in a new process, and of one ten times as long.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const MS = fileURLToPath(new URL('../../apps/cli/bin/ms.js', import.meta.url));
const RUNS = 7;

/** A loop of 100 instructions as a GEMM has them, with loads in flight around its back edge and a branch inside. */
function loop(number: number): string[] {
  const times = (count: number, line: (at: number) => string): string[] =>
    Array.from({ length: count }, (_, at) => line(at));
  const quad = (first: number): string => `v[${first}:${first + 3}]`;
  return [
    `.Lloop${number}:`,
    ...times(8, (at) => `s_waitcnt vmcnt(${7 - at})\nds_write_b128 v0, ${quad(8 + 4 * at)}`),
    ...times(8, (at) => `global_load_dwordx4 ${quad(8 + 4 * at)}, v[2:3], off offset:${16 * at}`),
    ...['s_waitcnt lgkmcnt(0)', 's_barrier', `s_cbranch_scc0 .Lskip${number}`],
    ...times(21, (at) => `v_add_u32_e32 v${200 + at}, s4, v${200 + at}`),
    `.Lskip${number}:`,
    ...times(12, (at) => `ds_read_b128 ${quad(64 + 4 * at)}, v1 offset:${16 * at}`),
    ...times(12, (at) => {
      const mfma = `v_mfma_f32_16x16x16_f16 a[${4 * at}:${4 * at + 3}], v[${64 + 4 * at}:${65 + 4 * at}], v[4:5], a[${4 * at}:${4 * at + 3}]`;
      return `s_waitcnt lgkmcnt(${at < 11 ? 11 - at : 0})\n${mfma}\ns_add_u32 s6, s6, 1`;
    }),
    ...['s_nop 3', 's_waitcnt lgkmcnt(0)', 's_cmp_lt_u32 s6, s7', `s_cbranch_scc1 .Lloop${number}`],
  ];
}

const folder = mkdtempSync(join(tmpdir(), 'ms-check-speed-'));
try {
  for (const loops of [0, 50, 500]) {
    const file = join(folder, 'k.s');
    const body = Array.from({ length: loops }, (_, at) => loop(at)).flat();
    writeFileSync(file, ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', 'k:', ...body, 's_endpgm', ''].join('\n'));
    const seconds = Array.from({ length: RUNS }, () => {
      const start = performance.now();
      execFileSync(process.execPath, [MS, 'check', file], { env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined } });
      return (performance.now() - start) / 1000;
    });
    console.log(`${100 * loops + 1} instructions: ${seconds.sort((a, b) => a - b)[RUNS >> 1].toFixed(2)} s`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
