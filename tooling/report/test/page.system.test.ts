import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { ms, root, scratch } from '../../../apps/cli/test/run.js';
import { functionsNamed, SMALL } from '../../../apps/cli/test/small.js';
import { CAUSES } from '../../../packages/timing/src/causes.js';
import { details, isInSight, newPage, overflowOf, selected } from './browser.js';

/** Opens what a command writes, as a file. */
async function open(args, input = undefined, option = '-o', stderr = '') {
  const file = join(scratch(), 'page.html');
  expect(ms([...args, option, file], { input })).toMatchObject({ status: 0, stderr });
  const url = pathToFileURL(file).href;
  const page = await newPage(url, { width: 1500, height: 1400 });
  await page.goto(url);
  return page;
}

const current = (page) => page.locator('[aria-current=true]').innerText();

/** A function of MIR with these blocks, each a list of instructions. The first is on line 5. */
const mirOf = (...blocks) =>
  `---\nname: f\nbody: |\n${blocks.map((lines, n) => `  bb.${n}:\n${lines.map((line) => `    ${line}\n`).join('')}`).join('')}...\n`;

async function clickAt(locator, across, down) {
  const { width, height } = await locator.boundingBox();
  await locator.click({ position: { x: width * across, y: height * down } });
}

test('a click, a link and the keys each select an instruction', async () => {
  const page = await open(['report', '-'], SMALL);
  await page.click('#row-0-11');
  expect(await details(page)).toMatch(/Line 11.*input\s+Number 4,.*gcn-max-occupancy\s+Number 3,.*data edge on %3/s);
  // The new order is 8, 9, 11, 10, 12, 13.
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowDown');
  expect(await selected(page)).toBe('row-1-10');
  await page.locator('#details').getByRole('link', { name: 'line 12' }).last().press('Enter');
  expect(await selected(page)).toBe('row-1-12');
  await clickAt(page.getByRole('img', { name: /^Live VGPRs/ }), 2.5 / 6, 0.5);
  expect(await selected(page)).toBe('row-1-11');
  // In the input, the first add waits for the first load through most of the first half.
  await clickAt(page.getByRole('img', { name: /^Timeline .* input/ }), 0.25, 1.5 / 4);
  expect(await selected(page)).toBe('row-0-10');
  expect(await details(page)).toContain('after a stall of 79 (latency of GLOBAL_LOAD_DWORD)');
});

test('the GEMM opens on its loop, and its regions, orders and colours can be changed', async () => {
  const page = await open(['report', 'examples/gemm.mir', '--against', 'gcn-max-ilp']);
  expect(await page.locator('main').innerText()).toContain('LDS, not registers, limits occupancy');
  expect(await page.locator('[aria-current=true]').innerText()).toContain('loop');
  expect(await page.locator('.order-keys h3').allInnerTexts()).toEqual(['gcn-max-ilp', 'gcn-max-occupancy']);
  await page.getByLabel('Left order').selectOption('input');
  expect(await page.locator('.order-keys h3').first().innerText()).toBe('input');
  await page.getByLabel('Register file').selectOption('SGPRs');
  expect(await page.getByRole('img', { name: /^Live SGPRs/ }).count()).toBe(1);

  await page.getByRole('button', { name: /^bb\.0/ }).press('Enter');
  expect(await page.locator('[aria-current=true]:focus').innerText()).toContain('bb.0');
  // The peak is in the loop.
  await page.locator('.peak').getByRole('link').first().click();
  expect(await page.locator('[aria-current=true]').innerText()).toContain('loop');

  expect(await page.getByRole('img', { name: /^Waves and units/ }).count()).toBe(2);
  // HWXDL is held for 16 × 8 cycles, and the last instruction need only issue.
  expect(await page.locator('main').innerText()).toMatch(
    /lower bound of 121.*128 cycles, but the last 7 can fall after/s,
  );

  await page.setViewportSize({ width: 1000, height: 800 });
  const [list, panel] = await Promise.all([
    page.getByRole('listbox').boundingBox(),
    page.locator('aside').boundingBox(),
  ]);
  expect(list.x + list.width).toBeLessThanOrEqual(panel.x);
  expect(await overflowOf(page)).toBe(0);

  // In a narrow window everything stays in view, and the keyboard keeps its place.
  await page.getByRole('button', { name: /^bb\.1/ }).click();
  await page.reload();
  expect(await isInSight(page.locator('[aria-current=true]'))).toBe(true);
  await page.getByRole('button', { name: /^bb\.6/ }).click();
  await page.getByRole('listbox').press('End');
  await page.keyboard.press('ArrowUp');
  await page.locator('aside').evaluate((aside) => aside.scrollTo(0, 500));
  await page.keyboard.press('ArrowUp');
  expect(await isInSight(page.locator('#details h2'))).toBe(true);
  expect(await isInSight(page.locator('[aria-selected=true]'))).toBe(true);
  const link = page.locator('.waits a').last();
  await page.locator('.peak a').first().focus();
  for (let step = 0; step < 12; step++) {
    await page.keyboard.press('Shift+Tab');
    expect(await isInSight(page.locator(':focus'))).toBe(true);
  }
  await link.press('Enter');
  expect([await page.locator(':focus').getAttribute('id'), await isInSight(link)]).toEqual(['instructions', false]);
  await page.goBack();
  expect([await link.evaluate((a) => a === document.activeElement), await isInSight(link)]).toEqual([true, true]);

  // A bar that is clicked stays where it is, and its link leads back to it.
  await page.setViewportSize({ width: 1366, height: 768 });
  await page.getByLabel('Zoom').selectOption('zoom ×4');
  const scroller = page.locator('.clocks .scroller').last();
  const scrolled = await scroller.evaluate((element) => {
    element.scrollLeft = 0.6 * element.scrollWidth;
    return element.scrollLeft;
  });
  await clickAt(scroller, 0.5, 0.08);
  const bar = scroller.locator('.chosen');
  const outline = await bar.getAttribute('d');
  expect([await scroller.evaluate((element) => element.scrollLeft), outline]).toEqual([
    scrolled,
    expect.stringMatching(/^M/),
  ]);
  const shared = page.url();
  await page.goto('about:blank');
  await page.goto(shared);
  expect([await bar.getAttribute('d'), await isInSight(bar)]).toEqual([outline, true]);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
});

test('a bundle shows its members', async () => {
  const page = await open(['report', 'examples/gemm-post-ra.mir', '--post-ra']);
  await page.getByLabel('Search').fill('1528');
  await page.keyboard.press('Enter');
  expect(await page.locator('[aria-selected=true]').innerText()).toContain('DS_WRITE_B128');
  expect(await details(page)).toMatch(/bundle on line 1527.*placed it from the/s);
  await page.click('#row-1-1527');
  expect(await details(page)).toMatch(/Its members(\s+line 15\d\d DS_WRITE_B128.*){4}/);
});

test('a CPU function opens on its fullest register set', async () => {
  // The integer class comes first, and has one value. Eight of the 32 vector registers are live at the return.
  const copies = Array.from({ length: 8 }, (_, n) => `%${n + 1}:fpr128 = LDRQui %0, ${n}`);
  const uses = copies.map((_, n) => `implicit %${n + 1}`).join(', ');
  const page = await open(
    ['report', '-', '--mcpu', 'cortex-a55'],
    mirOf(['%0:gpr64common = COPY $x0', ...copies, `RET_ReallyLR ${uses}`]),
  );
  expect(await page.getByLabel('Register file').inputValue()).toMatch(/^FPR/);
  expect(await page.locator('main').innerText()).toMatch(/FPR\w+ peaks at 8, within its limit of 32/);
  expect(await page.locator('.values tbody tr').count()).toBe(8);
});

test('peak values, the closing branch, every edge, the search and the address all lead somewhere', async () => {
  const adds = Array.from({ length: 12 }, (_, n) => `%${n + 10}:vgpr_32 = V_ADD_U32_e32 ${n}, %1, implicit $exec`);
  const uses = adds.map((_, n) => `implicit %${n + 10}`).join(', ');
  const page = await open(
    ['report', '-', '--mcpu', 'gfx90a'],
    mirOf(
      ['%0:vgpr_32 = COPY $vgpr0', '%2:vreg_64 = COPY $vgpr2_vgpr3'],
      // Lines 8, 9 to 20, 21 and 22.
      [
        '%1:vgpr_32 = GLOBAL_LOAD_DWORD %2, 0, 0, implicit $exec',
        ...adds,
        'S_CMP_EQ_U32 $sgpr0, 0, implicit-def $scc',
        `S_CBRANCH_SCC1 %bb.1, implicit $scc, ${uses}`,
      ],
      ['S_ENDPGM 0, implicit %0'],
    ),
  );
  const opening = page.url();
  await page.click('#row-1-8');
  await page.getByText('4 more edges').click();
  await expect.poll(() => page.locator('#details .edges li').count()).toBe(12);

  await page.click('#row-1-21');
  await page.locator('#details').getByRole('link', { name: 'line 22' }).last().click();
  expect(await selected(page)).toBe('row-1-22');
  expect(await details(page)).toMatch(/closes this region.*line 21/s);

  const passing = page.locator('.values tr', { hasText: 'only passes through' });
  expect(await passing.innerText()).toMatch(/^%0 /);
  await passing.getByRole('link').click();
  expect([await selected(page), await current(page)]).toEqual(['row-1-5', expect.stringContaining('bb.0')]);

  const shared = page.url();
  await page.goBack();
  expect([await selected(page), await current(page)]).toEqual(['row-1-22', expect.stringContaining('bb.1')]);
  await page.goto('about:blank');
  await page.goto(shared);
  expect([await selected(page), await current(page)]).toEqual(['row-1-5', expect.stringContaining('bb.0')]);
  await page.goto(`${opening}#function=gone&region=9&line=999&orders=7-x`);
  expect(await current(page)).toContain('bb.1');

  await page.keyboard.press('/');
  for (const [query, matches] of Object.entries({
    v_add: 12,
    '%1': 13,
    '%10': 1,
    vgpr3: 1,
    $vgpr2_vgpr3: 1,
    'line 21': 1,
    'add %21': 1,
    nothing: 0,
  })) {
    await page.getByLabel('Search').fill(query);
    expect([query, await page.locator('.results a').count()]).toEqual([query, matches]);
  }
  await page.getByRole('listbox').press('/');
  await page.keyboard.type('copy');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  expect(await selected(page)).toBe('row-1-6');
});

test('a region of 10,000 instructions scrolls by making only the rows that come into sight', async () => {
  const chain = Array.from({ length: 9999 }, (_, n) => `%${n + 1}:vgpr_32 = V_ADD_U32_e32 1, %${n}, implicit $exec`);
  const page = await open(['report', '-', '--mcpu', 'gfx90a'], mirOf(['%0:vgpr_32 = COPY $vgpr0', ...chain]));
  const made = await page.getByRole('listbox').evaluate(async (list) => {
    const rows = new Set();
    for (let frame = 0; frame < 30; frame++) {
      list.scrollTop += 72;
      await new Promise(requestAnimationFrame);
      for (const row of list.querySelectorAll('.row')) rows.add(row);
    }
    return [...rows].map(({ id }) => id);
  });
  expect(made).toContain('row-1-140');
  expect(new Set(made).size).toBe(made.length);
  await page.getByRole('listbox').press('End');
  expect(await details(page)).toContain('%9999 = V_ADD_U32_e32');
  expect(await page.locator('body *').count()).toBeLessThan(3000);
});

describe('final code', () => {
  const KERNEL = `target triple = "amdgcn-amd-amdhsa"
    define void @helper(ptr addrspace(1) %p) noinline {
      br label %loop
    loop:
      %x = load volatile i32, ptr addrspace(1) %p
      call void asm sideeffect "", "~{v199}"()
      %done = icmp eq i32 %x, 0
      br i1 %done, label %end, label %loop
    end:
      ret void
    }
    define amdgpu_kernel void @kernel(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="256,256" !dbg !2 {
      %v = load volatile <4 x i32>, ptr addrspace(1) %p, !dbg !3
      call void @helper(ptr addrspace(1) %p), !dbg !3
      store volatile <4 x i32> %v, ptr addrspace(1) %p
      ret void
    }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!4}
    !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
    !1 = !DIFile(filename: "k.py", directory: "/")
    !2 = distinct !DISubprogram(name: "kernel", file: !1, unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
    !3 = !DILocation(line: 7, column: 1, scope: !2)
    !4 = !{i32 2, !"Debug Info Version", i32 3}`;

  test('IR opens on its kernel, with the final figures first', async () => {
    const page = await open(['report', join(scratch({ 'k.ll': KERNEL }), 'k.ll'), '--mcpu', 'gfx90a']);
    expect(await page.locator('h1').innerText()).toMatch(/^kernel /);
    // The helper's 200 VGPRs allow 512 / 200 waves. The scheduler sees none of them.
    expect(await page.locator('.warnings p').innerText()).toMatch(/^k.ll .*what kernel calls is not counted/);
    expect(await page.locator('main .card').nth(1).innerText()).toMatch(
      /^Final code.*\ngcn-max-occupancy\s+2\s+2\s+200\s/s,
    );
    const forecast = await page.locator('.card', { hasText: 'before allocation' }).innerText();
    expect(forecast).toMatch(/8 waves.*\ninput\n8 waves.*\ngcn-max-occupancy\n+.*the final code has 2 waves/);
    expect(await page.locator('.values').innerText()).toContain('k.py:7');
    await page.click('#code-0');
    await page.getByLabel('Search').fill('k.py:7 swappc');
    await page.keyboard.press('Enter');
    expect(await details(page)).toMatch(/k\.py:7\s+s_swappc_b64/);
  });

  test('a loop has the clocks of ms time, and its stalls lead to instructions', async () => {
    const loop =
      '.L0:\nglobal_load_dword v0, v[2:3], off\ns_waitcnt vmcnt(0)\nv_add_f32 v1, v0, v1\ns_cbranch_scc1 .L0\ns_endpgm\n';
    const flags = ['-', '--mcpu', 'gfx942'];
    const [{ waves, loops }] = JSON.parse(ms(['time', ...flags, '--json'], { input: loop }).stdout).functions;
    const page = await open(['report', ...flags], loop, '-o', expect.stringContaining('has no descriptor'));
    const text = await page.locator('.clocks').innerText();
    expect(text).toContain(`${loops[0].clocks} clocks per iteration`);
    expect(text).toContain(`memory ${loops[0].stalls.memory}`);
    expect(text).toContain(`wave ${waves - 1}\nmemory\nvector`);
    // The first wave spends nearly all its time at the wait.
    await clickAt(page.getByRole('img', { name: /^Waves and units/ }), 0.25, 0.5 / (waves + 2));
    expect(await selected(page)).toBe('row-0-3');
    const [wait] = loops[0].waits;
    expect(await page.locator('.waits tbody tr').first().innerText()).toMatch(`\t${wait.clocks}\tmemory`);
    expect(await details(page)).toMatch(new RegExp(`It waits ${wait.clocks} clocks per iteration.*memory: line 2`));
    await page.locator('.waits').getByRole('link', { name: 'line 2' }).first().click();
    expect(await selected(page)).toBe('row-0-2');
    await page.getByLabel('Search').fill('v3');
    expect(await page.locator('.results a').allInnerTexts()).toEqual([expect.stringContaining('global_load_dword')]);
  });

  test('registers that llc only declares are not said to need shedding', async () => {
    const file = 'apps/cli/test/stored/fbefab0/gemm.s';
    expect(readFileSync(join(root, file), 'utf8')).toContain('.amdhsa_next_free_vgpr 257');
    const page = await open(['report', file]);
    expect(await page.locator('.final').innerText()).toContain('shed 8192 bytes of LDS.');
  });

  test('what had to be guessed is said on the page too', () => {
    const { stdout } = ms(['report', '-', '--mcpu', 'gfx942', '-o', '-'], {
      input: 'k:\nds_read_b32 v1, v0\ns_endpgm\n',
    });
    expect(stdout).toContain('k uses LDS whose size only its launch knows');
  });

  test('ms tune writes the before and after', async () => {
    const spin = `target triple = "amdgcn-amd-amdhsa"
      define amdgpu_kernel void @k(ptr addrspace(1) %p) {
        br label %loop
      loop:
        %done = load volatile i1, ptr addrspace(1) %p
        br i1 %done, label %end, label %loop
      end:
        ret void
      }`;
    const file = join(scratch({ 'k.ll': spin }), 'k.ll');
    const page = await open(
      ['tune', file, '--mcpu', 'gfx90a', '--effort', '0.01', '-j', '1', '-o', `${file}.s`],
      undefined,
      '--report',
    );
    expect(await page.locator('.order-keys h3').allInnerTexts()).toEqual(['llc', 'tuned']);
    expect(await page.getByRole('img', { name: /^Waves and units/ }).count()).toBe(2);
  });
});

test('long lists open, each cause has its colour, and every wait leads to its cause', async () => {
  const loads = Array.from({ length: 12 }, (_, n) => [
    `%${n + 1}:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, ${4096 * n}, 0, implicit $exec`,
    `${n ? '' : 'undef '}%0.sub${n}:vreg_384 = V_ADD_U32_e32 1, %${n + 1}, implicit $exec`,
  ]);
  const page = await open(
    ['report', '-', '--mcpu', 'gfx90a', '--direction', 'topdown', '--lds', '16384'],
    mirOf([...loads.flat(), 'S_CBRANCH_SCC1 %bb.0, implicit undef $scc, implicit %0']),
  );
  // By the last load, eleven adds are ready.
  await page.click('#row-1-27');
  const rivals = page.locator('#details p', { hasText: '11 rivals' });
  await rivals.getByRole('button', { name: 'and 5 more' }).click();
  expect(await rivals.getByRole('link').count()).toBe(11);
  const definitions = page.locator('.values tr', { hasText: '%0' });
  await definitions.getByRole('button', { name: /more/ }).click();
  expect(await definitions.getByRole('link').count()).toBe(12);

  // In the input, each of the twelve adds waits for its own load.
  const waits = page.locator('.clocks .pair > div').first();
  await waits.getByText(/more waits/).click();
  await expect.poll(() => waits.getByRole('cell', { name: /^memory: line/ }).count()).toBe(12);
  // 65,536 bytes of LDS hold four such workgroups, each with a wave on every SIMD.
  expect(await page.locator('main').innerText()).toMatch(/4 resident waves per SIMD, limited by LDS/);

  const colours = await page.evaluate((causes) => {
    const colourOf = (cause) =>
      getComputedStyle(
        document.body.appendChild(Object.assign(document.createElement('i'), { className: `for-${cause}` })),
      ).color;
    return causes.map(colourOf);
  }, CAUSES);
  expect(new Set(colours).size).toBe(CAUSES.length);
});

test('there is one piece of advice on waves, which holds for the final code of each strategy', async () => {
  const kernel = (attribute) => `target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-flat-work-group-size"="256,256" ${attribute} {
      %v = load volatile i32, ptr addrspace(1) %p
      store volatile i32 %v, ptr addrspace(1) %p
      call void asm sideeffect "", "~{v173}"()
      ret void
    }`;
  const folder = scratch({ 'held.ll': kernel('"amdgpu-waves-per-eu"="2,2"'), 'free.ll': kernel('') });
  // 168 VGPRs would allow a third wave.
  for (const [file, advice, limit] of [
    ['held.ll', null, 'amdgpu-waves-per-eu'],
    ['free.ll', ['shed 6 VGPRs'], 'VGPRs'],
  ]) {
    const page = await open(['report', join(folder, file), '--mcpu', 'gfx942', '--against', 'gcn-max-ilp']);
    for (const strategy of ['gcn-max-occupancy', 'gcn-max-ilp']) {
      await page.getByLabel('Right order').selectOption(strategy);
      const text = await page.locator('main').innerText();
      expect(text.match(/shed \d+ \w+|would (not help|allow)/g)).toEqual(advice);
      expect(text).toContain(`Under ${strategy}: 2 resident waves per SIMD, limited by ${limit}`);
    }
  }
});

test("Triton's final code gets no advice that the IR beside it forbids", () => {
  const descriptor =
    '.amdhsa_kernel k\n.amdhsa_next_free_vgpr 174\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 176\n.end_amdhsa_kernel';
  const code = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nk:\nv_mov_b32 v173, 0\ns_endpgm\n${descriptor}\n`;
  const folder = scratch({ 'held.amdgcn': code, 'held.llir': '"amdgpu-waves-per-eu"="2, 2"', 'free.amdgcn': code });
  const advises = (name) => ms(['report', join(folder, name), '-o', '-']).stdout.includes('shed 6 VGPRs');
  expect(['held.amdgcn', 'free.amdgcn'].map(advises)).toEqual([false, true]);
});

test('hints have a total, with the unmet first', async () => {
  // The last group now asks for nine LDS writes, and there are four.
  const mir = readFileSync(join(root, 'examples/gemm-hints.mir'), 'utf8').replace(
    /(.*SCHED_GROUP_BARRIER 512), 1/s,
    '$1, 9',
  );
  const page = await open(['report', '-'], mir);
  expect(await page.locator('.hints h2').innerText()).toContain('Hints: 17 of 18 met');
  await page.locator('.hints summary').click();
  const marks = ['Unmet', ...Array(17).fill('Met')];
  await expect.poll(() => page.locator('.hints p > b').allInnerTexts()).toEqual(marks);
});

test('two versions are joined instruction by instruction, under other register names too', async () => {
  const version = (name, ...body) =>
    `.file 1 "/${'long/'.repeat(40)}k.py"\n${name}:\n.loc 1 77 0\n.L0:\n${body.join('\n')}\ns_cbranch_scc1 .L0\ns_endpgm\n`;
  const [a, b] = ['a', 'b'].map((name) => `${'deep/'.repeat(30)}${name}/k.s`);
  const folder = scratch({
    [a]: version(
      'f',
      'v_mov_b32 v1, 1',
      'v_mov_b32 v2, 2',
      'v_add_f32 v3, v1, v1',
      'v_add_f32 v4, v2, v2',
      's_mov_b32 s0, 0',
    ),
    [b]: version('g', 'v_mov_b32 v8, 2', 'v_add_f32 v6, v8, v8', 'v_mov_b32 v7, 1', 'v_add_f32 v5, v7, v7'),
  });
  const page = await open(
    ['report', join(folder, a), join(folder, b), '--mcpu', 'gfx942'],
    undefined,
    '-o',
    expect.any(String),
  );
  await page.setViewportSize({ width: 1000, height: 800 });
  expect(await page.locator('.order-keys h3').allInnerTexts()).toEqual(['a/k.s', 'b/k.s']);
  expect(await page.locator('.warnings').innerText()).toMatch(
    /no descriptor.*f of a.k.s and g of b.k.s are paired only/s,
  );
  await page.click('#row-0-7');
  expect(await page.locator('.row.same').evaluateAll((rows) => rows.map(({ id }) => id))).toEqual([
    'row-0-7',
    'row-1-8',
  ]);
  expect(await page.locator('.row.moved').count()).toBe(4);
  expect(await page.locator('.row.alone').getAttribute('id')).toBe('row-0-9');
  expect(await isInSight(page.locator('#details').getByText('k.py:77'))).toBe(true);
});

test('names from the input stay text', async () => {
  const name = '</script><img src=x onerror=console.log(1)>';
  const page = await open(['report', '-'], functionsNamed('plain', `'${name}'`));
  await page.click('#function-1');
  expect(await page.locator('h1').innerText()).toContain(name);
  expect(await page.locator('img').count()).toBe(0);
});

test('a comparison starts with all strategies, lists every hurt function, and fits a narrow window', async () => {
  const strategies = Array.from({ length: 8 }, (_, n) => `a-strategy-with-a-long-name-${n}`);
  const records = ['base', ...strategies].flatMap((strategy, s) =>
    Array.from({ length: 18 }, (_, n) => {
      const weightedCycles = 1e9 * (s === 0 || n === 1 ? 100 : n === 0 ? 50 : 120);
      const file = `/home/someone/a/very/long/path/${'H'.repeat(52)}/k${n}.mir`;
      if (s === 8 && n > 2) return JSON.stringify({ version: 1, file, strategy, error: 'it threw' });
      return JSON.stringify({
        version: 1,
        file,
        function: n < 16 ? `f${n}` : `${'_Z'.repeat(100)}${n}${'_Z'.repeat(100)}`,
        strategy,
        metrics: { weightedCycles },
      });
    }),
  );
  const page = await open(['compare', join(scratch({ 'run.jsonl': records.join('\n') }), 'run.jsonl'), '--html']);
  await page.setViewportSize({ width: 1000, height: 800 });
  const overview = await page.locator('.card').first().innerText();
  for (const strategy of strategies) expect(overview).toContain(strategy);
  expect(overview.match(/worse 1 helped, 16 hurt/g)).toHaveLength(7);
  expect(overview).toMatch(/name-7\s+against base\s+Failed on 15 files. The figures are of the 3 functions left/);
  expect(await page.locator('#strategy-7-metric-0').innerText()).toMatch(/name-7 against base\s+Failed on 15/);
  const card = page.locator('#strategy-0-metric-0');
  expect(await card.locator('rect.better').allTextContents()).toEqual(['k0.mir f0: 100000000000 → 50000000000 (-50%)']);
  expect(await card.locator('rect.worse').count()).toBe(16);
  expect(await card.locator('.name:visible').count()).toBe(16);
  expect(await card.innerText()).not.toContain('/home');
  expect(await card.innerText()).toMatch(
    /…[_Z]+16[_Z]+… k16.*…[_Z]+17[_Z]+… k17|…[_Z]+17[_Z]+… k17.*…[_Z]+16[_Z]+… k16/s,
  );
  const cutOff = await page
    .locator('.card')
    .evaluateAll((cards) => cards.filter((one) => one.scrollWidth > one.clientWidth).length);
  expect([cutOff, await overflowOf(page)]).toEqual([0, 0]);
});
