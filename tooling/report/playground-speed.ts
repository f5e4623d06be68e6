// Times the playground on its GEMM, in Chromium, as `ms playground` serves it. Run it on an idle machine.
//   npm run -s x -- tsx tooling/report/playground-speed.ts [RUNS]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { chromium, type Page } from 'playwright-core';

const cli = fileURLToPath(new URL('../../apps/cli/', import.meta.url));
const HEURISTICS = ['demand-resource', 'loop-latency', 'stall', 'latency', 'cluster'];
const MOVES = 6;

/** Notes the time from each input, or from opening, to the end of the first frame that shows its answer. */
const STOPWATCH = `
  let since = 0;
  globalThis.laps = [];
  for (const type of ['click', 'keydown']) addEventListener(type, (event) => { since = event.timeStamp; }, true);
  new MutationObserver(() => {
    if (document.body.ariaBusy !== 'false') return;
    requestAnimationFrame(() => setTimeout(() => laps.push(performance.now() - since)));
  }).observe(document, { subtree: true, attributeFilter: ['aria-busy'] });`;

async function lap(page: Page, action: () => Promise<unknown>): Promise<number> {
  await action();
  for (let tries = 0; tries < 50; tries++) {
    // Asking more often would take the processor from the page.
    await page.waitForTimeout(700);
    const time = await page.evaluate<number | undefined>('laps.splice(0).at(-1)');
    if (time !== undefined) return time;
  }
  throw new Error('the page did not answer');
}

async function timeMoves(page: Page, opcode: string): Promise<number[]> {
  await page.locator('.movable .row', { hasText: opcode }).last().click();
  await page.locator('#move-down').waitFor();
  const times: number[] = [];
  for (let move = 0; move < MOVES; move++) times.push(await lap(page, () => page.keyboard.press('Alt+ArrowDown')));
  return times;
}

execFileSync(process.execPath, [`${cli}bundle.mjs`]);
const server = spawn(process.execPath, [`${cli}bin/ms.js`, 'playground'], { stdio: ['ignore', 'pipe', 'inherit'] });
const address = String(await once(server.stdout, 'data')).trim();
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: ['--disable-gpu'],
});
const times: Record<string, number[]> = { opening: [], heuristic: [], move: [], 'move in assembly': [] };
let bytes = 0;
try {
  for (let run = 0; run < Number(process.argv[2] ?? 5); run++) {
    // Each page has an empty cache.
    const page = await browser.newPage({ viewport: { width: 1600, height: 950 } });
    const urls: string[] = [];
    page.on('request', (request) => request.url().startsWith(address) && urls.push(request.url()));
    await page.addInitScript(STOPWATCH);
    times.opening.push(await lap(page, () => page.goto(address)));
    const bodies = await Promise.all(urls.map(async (url) => (await fetch(url)).arrayBuffer()));
    bytes = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
    times.move.push(...(await timeMoves(page, 'GLOBAL_LOAD')));
    for (const name of HEURISTICS)
      times.heuristic.push(await lap(page, () => page.getByRole('checkbox', { name, exact: true }).click()));
    await lap(page, () => page.selectOption('#code', 'gemm-assembly'));
    times['move in assembly'].push(...(await timeMoves(page, 'global_load')));
    await page.close();
  }
} finally {
  await browser.close();
  server.kill();
}
for (const [name, all] of Object.entries(times)) {
  const sorted = all.map(Math.round).sort((a, b) => a - b);
  console.log(`${name}: median ${sorted[sorted.length >> 1]} ms, longest ${sorted.at(-1)} ms, of ${sorted.length}`);
}
console.log(`first view: ${Math.round(bytes / 1000)} kB under gzip`);
