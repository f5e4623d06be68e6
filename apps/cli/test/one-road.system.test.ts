// The same input and options, through every command that compiles and through the library.
import { join } from 'node:path';
import { batch, compile, tune } from '@ms/driver';
import { gcnMaxIlp } from '@ms/strategies';
import { expect, test } from 'vitest';
import { withCases } from './defaults.js';
import { root } from './run.js';

const figuresOf = ({ vgprs, sgprs, spills, residentWaves, clocks }) => ({
  vgprs,
  sgprs,
  spills,
  residentWaves,
  clocks,
});
const ofTuned = (figures) => figuresOf({ ...figures, clocks: figures.cycles });
const ofRecord = ({ metrics: m }) => ({
  vgprs: m.finalVgprs,
  sgprs: m.finalSgprs,
  spills: m.finalSpills,
  residentWaves: m.finalResidentWaves,
  clocks: m.finalClocks,
});

test.each([
  [
    join(root, 'examples/gemm.ll'),
    '--lds 8000 --trips 7 --mattr +xnack',
    { lds: 8000, trips: [{ count: 7 }], mattr: '+xnack' },
  ],
  // Its processor, its launch and its contraction all come from the file beside it.
  ['axpy.llir', '--l2-hits 0', { l2Hits: 0 }],
  // llc's code for this is unsafe.
  ['unsafe.ll', '--mcpu gfx942', { mcpu: 'gfx942' }],
])('%s with %s gets equal code and figures everywhere', async (name, flags, options) => {
  const { run, read, write, cwd } = withCases({
    'unsafe.ll': `target triple = "amdgcn-amd-amdhsa"
      define amdgpu_kernel void @k(ptr addrspace(1) %p) {
        %v = call i32 asm sideeffect "global_load_dword $0, $1, off", "=v,v"(ptr addrspace(1) %p)
        store i32 %v, ptr addrspace(1) %p
        ret void
      }`,
  });
  write('axpy.json', '{"arch": "gfx942", "shared": 32768, "enable_fp_fusion": true}');
  const file = name.startsWith('/') ? name : join(cwd, name);
  const output = (line) => {
    const { status, stdout, stderr } = run(`${line} ${flags}`, file);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const json = (line) => JSON.parse(output(`${line} --json`)).functions[0];

  const ILP = '--strategy gcn-max-ilp';
  const compiled = await compile(file, { ...options, strategy: 'gcn-max-ilp', object: true });
  const [plain, ours] = [compiled.functions[0].llc, compiled.functions[0].ms].map(figuresOf);
  expect(Object.values(ours).every(Number.isFinite)).toBe(true);
  const { llc, ms } = json(`compile ${ILP} -o k.s`);
  expect([read('k.s'), figuresOf(llc), figuresOf(ms)]).toEqual([compiled.assembly, plain, ours]);
  output(`compile ${ILP} --no-compare -o k.o`);
  expect(read('k.o')).toBe(Buffer.from(compiled.object).toString('latin1'));
  output(`schedule ${ILP} -o k.mir`);
  expect(figuresOf(json('compile --order k.mir -o ordered.s').ms)).toEqual(ours);

  const { final } = json(`explain ${ILP}`);
  expect([final.llc, final.ms].map(figuresOf)).toEqual([plain, ours]);
  const [{ finals }] = JSON.parse(/id="data">(.*?)<\/script>/s.exec(output(`report ${ILP} -o -`))[1]).functions;
  expect(finals.map(({ figures }) => figuresOf(figures))).toEqual([ours, plain]);
  expect(json('time')).toMatchObject({ waves: plain.residentWaves, clocks: plain.clocks });

  const lines = output(`batch --final -j1 --strategy llc:default ${ILP}`).trim().split('\n');
  const { records } = await batch(file, { ...options, final: true, jobs: 1, strategies: ['llc:default', gcnMaxIlp()] });
  expect([...lines.map((line) => JSON.parse(line)), ...records].map(ofRecord).slice(0, 3)).toEqual([
    plain,
    ours,
    plain,
  ]);
  expect(ofRecord(records[1])).toEqual(
    figuresOf((await compile(file, { ...options, strategy: gcnMaxIlp() })).functions[0].ms),
  );

  const tuned = await tune(file, { ...options, effort: 0.05, jobs: 1, saves: true });
  const [best, byCommand] = [ofTuned(tuned.functions[0].ms), json('tune --effort 0.05 -o tuned.s --save tuned.json')];
  expect([tuned.functions[0].llc, byCommand.llc, byCommand.ms].map(ofTuned)).toEqual([plain, plain, best]);
  expect([read('tuned.s'), read('tuned.json')]).toEqual([tuned.assembly, tuned.schedule]);
  expect(figuresOf(json('compile --schedule tuned.json --strict -o again.s').ms)).toEqual(best);
  expect(read('again.s')).toBe(tuned.assembly);
});
