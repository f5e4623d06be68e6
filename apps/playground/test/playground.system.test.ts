import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { proveAssembly } from '@ms/assembly';
import { expect, onTestFinished, test } from 'vitest';
import { details, newPage, overflowOf, selected } from '../../../tooling/report/test/browser.js';
import { bin, ms, root, scratch } from '../../cli/test/run.js';
import { renamed, SMALL } from '../../cli/test/small.js';
import examples from '../src/examples.json' with { type: 'json' };

const WINDOW = { width: 1600, height: 1000 };

/** The machine may be busy. */
const soon = (read) => expect.poll(read, { timeout: 20_000 });

const idle = (page) => page.waitForSelector('body[aria-busy=false]');

/** Does something, and waits for the engine's answer to it. */
async function after(page, action) {
  await action;
  await idle(page);
}

/** The right list: lines of MIR, or the texts of assembly. */
const lines = (page) => page.locator('.movable .row').evaluateAll((rows) => rows.map(({ id }) => Number(id.slice(6))));
const texts = (page) => page.locator('.movable .text').allInnerTexts();
const score = async (page, name) => Number((await page.innerText(`#score-${name} b`)).replaceAll(',', ''));
const button = (page, name) => page.getByRole('button', { name, exact: true });
const json = (...args) => JSON.parse(ms([...args, '--json']).stdout);

async function downloaded(page, name = 'Download') {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFileSync(await file.path(), 'utf8');
}

/** Starts `ms playground`, and gives the address that it prints. */
async function serving(...args) {
  const server = spawn(process.execPath, [bin, 'playground', ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  return new URL(String(await once(server.stdout, 'data')));
}

async function opened(address, expected = undefined) {
  const page = await newPage('http://127.0.0.1:', WINDOW, expected);
  await after(page, page.goto(address.href));
  return page;
}

/** The address changes once the typing has been taken in. */
async function type(page, code) {
  const before = page.url().replace(/.*choices=/, '');
  await page.locator('.cm-content').fill(code);
  await soon(() => page.url()).not.toContain(before);
}

test('from a folder, every example has the figures of the command line', async () => {
  const site = join(scratch(), 'site');
  expect(ms(['playground', '--out-dir', site])).toMatchObject({ status: 0, stderr: '' });
  const page = await newPage(pathToFileURL(site).href, { width: 1000, height: 800 });
  const loaded = [];
  page.on('request', (request) => request.url().startsWith('file:') && loaded.push(new URL(request.url())));
  await after(page, page.goto(pathToFileURL(join(site, 'index.html')).href));
  expect(loaded.reduce((sum, url) => sum + gzipSync(readFileSync(url)).length, 0)).toBeLessThan(1e6);
  expect(await downloaded(page)).toBe(ms(['schedule', 'examples/gemm.mir']).stdout);

  for (const { id, file, model, function: name } of examples) {
    await after(page, page.selectOption('#code', id));
    const args = [
      `examples/${file}`,
      ...(model ? ['--model', `examples/${model}`] : []),
      ...(name ? ['--function', name] : []),
    ];
    const [fn] = json(file.endsWith('.s') ? 'time' : 'explain', ...args).functions;
    const timing = file.endsWith('.s') ? fn : fn.timing;
    const expected = [
      ...(timing ? [timing.clocks, ...timing.loops.map(({ clocks }) => clocks), timing.waves] : []),
      ...(timing
        ? [
            fn.occupancy?.vectorRegisters ??
              Number(/vgpr_count: +(\d+)/.exec(readFileSync(join(root, args[0]), 'utf8'))[1]),
          ]
        : []),
      ...(fn.regions ? [fn.regions.reduce((sum, { weightedCycles }) => sum + weightedCycles, 0)] : []),
      ...(fn.pressure?.slice(0, 2).map(({ peak }) => peak.registers) ?? []),
    ];
    const shown = await page.locator('.score b').allInnerTexts();
    expect([id, shown.map((text) => Number(text.replaceAll(',', '')))]).toEqual([id, expected]);
    expect(await overflowOf(page)).toBe(0);
  }
});

test('in MIR: choices, moves, the graph, the picks, the search, undo and the address', async () => {
  const file = join(scratch({ 'k.mir': SMALL }), 'k.mir');
  const page = await opened(await serving(file));
  const scheduled = (...flags) => ms(['schedule', file, ...flags]).stdout;
  // Two loads, on lines 9 and 11, each followed by an add of its result.
  const usual = [8, 9, 11, 10, 12, 13];
  expect(await lines(page)).toEqual([...usual, 14]);

  await page.click('#row-1-11');
  await soon(() => page.innerText('.move-bar')).toMatch(
    /go 1 up, as far as line 8: data edge.*1 down.*line 12: data edge on %3/s,
  );
  await page.click('#tab-graph');
  expect(await page.locator('.node b').allInnerTexts()).toEqual(['8', '11', '12', '13']);
  await page.click('#row-1-11');
  await page.keyboard.press('Alt+PageUp');
  await soon(() => lines(page)).toEqual([8, 11, 9, 10, 12, 13, 14]);
  // It is dropped beyond its reader, and stops before that.
  await page.locator('#row-1-11').dragTo(page.locator('#row-1-13'), { steps: 3, force: true });
  await soon(() => lines(page)).toEqual([8, 9, 10, 11, 12, 13, 14]);
  expect(await downloaded(page)).toBe(scheduled('--strategy', 'source'));
  expect(await score(page, 'cycles')).toBe(
    json('explain', file, '--strategy', 'source').functions[0].regions[0].cycles,
  );
  expect(await page.innerText('#score-cycles')).toMatch(/cycles \+/);
  await after(page, page.keyboard.press('Control+z'));
  await after(page, button(page, 'Pin').click());
  await after(page, page.reload());
  expect([await lines(page), await selected(page)]).toEqual([[8, 11, 9, 10, 12, 13, 14], 'row-1-11']);
  expect(await page.innerText('.order-keys')).toMatch(/pinned: gcn-max-occupancy, with moves/);

  await page.click('#group-options');
  await after(page, page.selectOption('#direction', 'topdown'));
  await page.click('#tab-picks');
  await page.click('#row-1-9');
  await soon(() => page.innerText('#picks')).toMatch(/Pick 2 of 6.*Ready at the top: 2.*line 11.*lost to line 9 on/s);
  await button(page, 'Next pick').click();
  await soon(() => selected(page)).toBe('row-1-11');
  await page.click('#tab-reasons');
  expect(await details(page)).toMatch(/in pick 3/);

  await after(page, page.getByLabel('relaxed-occupancy').check());
  await after(page, page.reload());
  expect(await page.innerText('#group-options')).toContain('relaxed-occupancy');
  await page.click('#group-options');

  await after(page, page.selectOption('#strategy', 'gcn-max-ilp'));
  await after(page, page.selectOption('#direction', 'topdown'));
  expect(await lines(page)).toEqual([...usual, 14]);
  await after(page, page.locator('.part', { hasText: 'node-order' }).dragTo(page.locator('.part').first()));
  await after(page, button(page, 'Move node-order down').click());
  expect((await page.locator('.part label').allInnerTexts()).slice(0, 2)).toEqual(['excess-pressure', 'node-order']);
  await after(page, page.getByRole('checkbox', { name: 'iglp' }).first().click());
  await after(page, page.getByRole('checkbox', { name: 'ilp', exact: true }).click());
  expect(await lines(page)).toEqual([8, 9, 10, 11, 12, 13, 14]);
  await after(page, button(page, 'Undo').click());

  // The editor starts from those changes, and its file gives the same order on the command line.
  const changed = await downloaded(page);
  await after(page, button(page, 'Edit as TypeScript').click());
  const code = await downloaded(page, 'Download strategy.ts');
  expect(code).toMatch(/excessPressure,\s+heuristics.nodeOrder,.*!\['iglp'\]/s);
  expect(scheduled('--strategy', join(scratch({ 'mine.ts': code }), 'mine.ts'), '--direction', 'topdown')).toBe(
    changed,
  );
  await after(page, page.selectOption('#strategy', 'source'));

  await page.click('#group-launch');
  await page.fill('#dynamic-lds', '65536');
  await after(page, page.keyboard.press('Enter'));
  await after(page, page.selectOption('#processor', 'gfx1100'));
  const [other] = json('explain', file, '--strategy', 'source', '--lds', '65536', '--mcpu', 'gfx1100').functions;
  expect([await score(page, 'waves'), await score(page, 'clocks')]).toEqual([other.timing.waves, other.timing.clocks]);
  await after(page, button(page, 'Undo').click());

  await button(page, 'Run the search').click();
  await button(page, 'Stop the search').click();
  await soon(() => page.innerText('#search-status')).toMatch(/^It was stopped/);
  await page.fill('#effort', '0.1');
  await button(page, 'Run the search').click();
  await page.getByText(/^Done. Best/).waitFor();
  await idle(page);
  expect(await downloaded(page)).toBe(scheduled('--strategy', 'search', '--effort', '0.1', '--lds', '65536'));
});

test('work survives a change of function or file, and a download has the latest change', async () => {
  const kernel = renamed(SMALL, 'kernel').replace(/.*\n/, '');
  const helper = SMALL.replace(/.*\n/, '').replace('S_ENDPGM', 'S_NOP 0\n    S_ENDPGM');
  const ir =
    '--- |\n  target triple = "amdgcn-amd-amdhsa"\n  define amdgpu_kernel void @kernel() { ret void }\n  define void @small() { ret void }\n...\n';
  const file = join(scratch({ 'k (2).mir': `${ir}${kernel}${helper}` }), 'k (2).mir');
  const page = await opened(await serving(file, '--mcpu', 'gfx942'));
  expect(await page.inputValue('#function')).toBe('kernel');

  const expected = await downloaded(page);
  // The loads are on lines 13 and 15.
  await page.click('#row-1-15');
  await page.getByText(/go 1 up/).waitFor();
  await page.keyboard.press('Alt+ArrowUp');
  const moved = [12, 15, 13, 14, 16, 17, 18];
  await soon(() => lines(page)).toEqual(moved);
  // The clicks come in one task, so the engine cannot answer between them.
  const [saved] = await Promise.all([
    page.waitForEvent('download'),
    page.evaluate(() => {
      const buttons = [...document.querySelectorAll('button')];
      for (const name of ['Undo', 'Download']) buttons.find((one) => one.textContent === name).click();
    }),
  ]);
  expect([saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')]).toEqual([
    'k (2).scheduled.mir',
    expected,
  ]);

  await after(page, button(page, 'Redo').click());
  await after(
    page,
    page.setInputFiles('[type=file]', { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('?') }),
  );
  await page.getByRole('alert').waitFor();
  await after(page, page.selectOption('#code', '0'));
  expect(await lines(page)).toEqual(moved);

  await page.fill('#effort', '0.05');
  await button(page, 'Run the search').click();
  await page.selectOption('#function', 'small');
  await page.getByText(/^Done. Best/).waitFor();
  await idle(page);
  expect(await page.innerText('.order-keys')).not.toContain('search');
  await after(page, page.selectOption('#function', 'kernel'));
  expect(await page.innerText('.order-keys')).toContain('search');
});

test('in assembly, a problem shows in place and the waits follow a move', async () => {
  const body = [
    'global_load_dword v0, v[2:3], off',
    's_waitcnt vmcnt(0)',
    'v_add_f32 v1, v0, v1',
    'ds_read_b32 v5, v4',
    'v_add_f32 v6, v5, v6',
  ];
  const text = `k:\n.L0:\n${body.join('\n')}\ns_cbranch_scc1 .L0\ns_endpgm\n`;
  const page = await opened(
    await serving(
      join(
        scratch({
          'k.ll':
            'target triple = "amdgcn-amd-amdhsa"\ndefine void @f(ptr addrspace(1) %p) {\nstore i32 1, ptr addrspace(1) %p\nret void\n}',
        }),
        'k.ll',
      ),
      '--mcpu',
      'gfx942',
    ),
  );
  expect(await texts(page)).toContainEqual(expect.stringContaining('GLOBAL_STORE_DWORD'));

  const transfer = await page.evaluateHandle((code) => {
    const data = new DataTransfer();
    data.items.add(new File(['define void @f() {\nret void\n}'], 'f.ll'));
    data.setData('text', code);
    return data;
  }, text);
  await page.dispatchEvent('body', 'drop', { dataTransfer: transfer });
  await page.getByText(/f.ll is LLVM IR.*ms playground FILE/).waitFor();
  await after(
    page,
    page.evaluate(
      (clipboardData) => document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true })),
      transfer,
    ),
  );
  expect(await page.innerText('[role=alert]')).toMatch(/names no processor; give one under Processor/);
  await after(page, page.selectOption('#processor', 'gfx942'));
  await page.click('.row.problem');
  expect([await selected(page), await details(page)]).toEqual([
    'row-0-7',
    expect.stringMatching(/reads v5 .* needs s_waitcnt lgkmcnt\(0\)/),
  ]);

  await page.locator('.movable .row', { hasText: 'v_add_f32 v1' }).click();
  await soon(() => page.innerText('.move-bar')).toMatch(/cannot go up past line 3: data edge on v0/);
  await page.keyboard.press('Alt+ArrowDown');
  await soon(async () => (await texts(page)).slice(2, 8)).toEqual([
    body[0],
    body[3],
    body[1],
    body[2],
    's_waitcnt lgkmcnt(0)',
    body[4],
  ]);
  expect(await page.innerText('#instructions [aria-selected=true]')).toContain(body[2]);
  const cpu = 'gfx942';
  const result = await downloaded(page);
  expect([result.split('\n')[3].trim(), proveAssembly({ text, cpu }, { text: result, cpu }).differences]).toEqual([
    body[3],
    [],
  ]);

  await after(page, page.selectOption('#strategy', 'default'));
  expect(await downloaded(page)).toBe(ms(['schedule', join(scratch({ 'k.s': text }), 'k.s'), '--mcpu', cpu]).stdout);
  await button(page, 'Paste…').click();
  await page.getByLabel('MIR or assembly').fill(text.replace('v6, v5, v6', 'v7, v5, v7'));
  await after(page, button(page, 'Use this code').click());
  expect(await texts(page)).toContain('v_add_f32 v7, v5, v7');
  const before = await score(page, 'clocks');
  await page.fill('#effort', '0.05');
  await button(page, 'Run the search').click();
  await page.getByText(/^Done. Best/).waitFor();
  await idle(page);
  expect([await page.innerText('.order-keys'), (await score(page, 'clocks')) <= before]).toEqual([
    expect.stringContaining('search'),
    true,
  ]);
});

test("a strategy's faults leave the page in use, and a link's code waits for consent and reaches nothing", async () => {
  const address = await serving(join(scratch({ 'k.mir': SMALL }), 'k.mir'));
  const requests = [];
  const listener = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  const page = await opened(address, /Content Security Policy/);
  await page.clock.install();
  await after(page, page.selectOption('#strategy', 'own'));

  const ordering = (body) =>
    `export default {\n  apiVersion: 1, name: 'mine',\n  order({ instrs }): number[] {\n${body}\n}};`;
  await after(page, type(page, ordering('return 1 +;')));
  expect(await page.innerText('.cm-lintRange-error')).toBe('return 1 +;');
  await after(page, type(page, ordering("throw new Error('no luck');")));
  expect(await page.innerText('[role=alert]')).toMatch(/^strategy.ts:4: .*no luck/);
  await type(page, ordering('for (;;);'));
  await page.click('#row-1-9');
  await after(page, page.clock.fastForward(6000));
  expect(await page.innerText('[role=alert]')).toMatch(/did not end within 5 seconds/);

  const probe = `const found = [self.origin, typeof document, typeof parent];
    for (const url of ['http://127.0.0.1:${listener.address().port}/', '${address.origin}/files', '${address.origin}/assets/editor.js']) {
      try { const request = new XMLHttpRequest(); request.open('GET', url, false); request.send(); found.push('fetched'); } catch {}
      try { importScripts(url); found.push('imported'); } catch {}
    }
    try { indexedDB.open('x'); found.push('stored'); } catch {}
    export default { apiVersion: 1, name: found.join(), order: ({ instrs }) => [...instrs.keys()] };`;
  await after(page, type(page, probe));
  const label = () => page.locator('.order-keys h3').last().innerText();
  await after(page, page.reload());
  expect(await label()).toBe('null,undefined,undefined');

  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button(page, 'Share').click();
  await page.getByText('The link is copied').waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).not.toContain(address.searchParams.get('key'));
  await page.goto('about:blank');
  await after(page, page.goto(link));
  await after(page, page.reload());
  expect([await label(), await page.innerText('.cm-content')]).toEqual([
    'gcn-max-occupancy',
    expect.stringContaining('importScripts'),
  ]);
  await after(page, button(page, 'Run its code').click());
  expect([await label(), requests]).toEqual(['null,undefined,undefined', []]);

  await page.goto(link.slice(0, -40));
  await page.getByText('The link is damaged').waitFor();
});

test('the server gives its files only to its own page', async () => {
  const folder = scratch({ 'k.mir': SMALL });
  const address = await serving(join(folder, 'k.mir'));
  const authorization = address.searchParams.get('key');
  const status = async (path, headers) => {
    const [response] = await once(get({ host: address.hostname, port: address.port, path, headers }), 'response');
    return response.resume().statusCode;
  };
  expect([
    await status('/files', { authorization }),
    await status('/files', {}),
    await status('/files', { authorization, 'sec-fetch-site': 'cross-site' }),
    await status('/files', { authorization, host: 'example.invalid' }),
    await status('/../lib/main.js', {}),
    await status(join(folder, 'k.mir'), { authorization }),
  ]).toEqual([200, 403, 403, 403, 404, 404]);
  expect(ms(['playground', '--port', address.port])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('address already in use'),
  });
  expect(ms(['playground', '--out-dir', folder]).stderr).toContain('it holds other files');
  expect(statSync(join(folder, 'index.html'), { throwIfNoEntry: false })).toBeUndefined();
});

test('a link of release 0.1 opens with its code and its move', async () => {
  const address = await serving();
  address.hash = readFileSync(join(root, 'apps/cli/test/stored/0.1/playground.link'), 'utf8').trim();
  expect(await lines(await opened(address))).toEqual([8, 11, 9, 10, 12, 13, 14]);
});
