import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ms, scratch } from '../../../apps/cli/test/run.js';
import { functionsNamed, SMALL } from '../../../apps/cli/test/small.js';

let browser: Browser;

beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
});
afterAll(() => browser.close());

/** Opens what a command writes. The test fails if the page logs anything, throws, or makes a request. */
async function open(args, input = undefined) {
  const file = join(scratch(), 'page.html');
  expect(ms([...args, '-o', file], { input })).toMatchObject({ status: 0, stderr: '' });
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1500, height: 1400 } });
  const faults = [];
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url() === url || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const details = (page) => page.locator('#details').innerText();
const selected = (page) => page.locator('[aria-selected=true]').getAttribute('id');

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
  await page.locator('main').getByRole('link').first().click();
  expect(await page.locator('[aria-current=true]').innerText()).toContain('loop');

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
});

test.each([
  ['examples/gemm-post-ra.mir', '--post-ra'],
  ['examples/dsp-apple-m1.mir', '--strategy=default'],
])('%s has a page too', async (...args) => {
  const page = await open(['report', ...args]);
  await page.getByRole('listbox').press('End');
  expect(await details(page)).toContain('placed it from the');
});

test('a region of 5,000 instructions can be read to its end', async () => {
  const chain = Array.from({ length: 4999 }, (_, n) => `%${n + 1}:vgpr_32 = V_ADD_U32_e32 1, %${n}, implicit $exec`);
  const body = ['%0:vgpr_32 = COPY $vgpr0', ...chain].map((line) => `    ${line}\n`).join('');
  const page = await open(['report', '-', '--mcpu', 'gfx90a'], `---\nname: long\nbody: |\n  bb.0:\n${body}...\n`);
  await page.getByRole('listbox').press('End');
  expect(await details(page)).toContain('%4999 = V_ADD_U32_e32');
  expect(await page.locator('.row').count()).toBeLessThan(200);
});

test('names from the input stay text', async () => {
  const name = '</script><img src=x onerror=console.log(1)>';
  const page = await open(['report', '-'], functionsNamed('plain', `'${name}'`));
  await page.click('#function-1');
  expect(await page.locator('h1').innerText()).toContain(name);
  expect(await page.locator('img').count()).toBe(0);
});

test('a comparison has a bar for each function that changed', async () => {
  const records = Object.entries({ a: [100, 100, 100], b: [50, 100, 120] }).flatMap(([strategy, values]) =>
    values.map((weightedCycles, n) =>
      JSON.stringify({
        version: 1,
        file: 'k.mir',
        function: `f${n}`,
        cpu: 'gfx90a',
        strategy,
        metrics: { weightedCycles },
      }),
    ),
  );
  const page = await open(['compare', join(scratch({ 'run.jsonl': records.join('\n') }), 'run.jsonl'), '--html']);
  expect(await page.locator('rect.better').allTextContents()).toEqual(['k.mir f0: 100 → 50 (-50%)']);
  expect(await page.locator('rect.worse').allTextContents()).toEqual(['k.mir f2: 100 → 120 (+20%)']);
});
