import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { ms, root } from '../../../apps/cli/test/run.js';

const PROGRAM = `
  import { parseMir, printMir } from '@ms/mir';
  import { schedule } from '@ms/scheduler';
  import { builtinStrategy } from '@ms/strategies';
  import { loadTarget, targetOptionsOf } from '@ms/targets';

  globalThis.scheduleText = async (text) => {
    const module = parseMir(text);
    for (const fn of module.functions) {
      const target = await loadTarget(targetOptionsOf(fn));
      schedule(fn, target, builtinStrategy('default', { fn, target }));
    }
    return printMir(module);
  };`;

test('bundled for a browser, the libraries give the schedule that they give in Node', async () => {
  const stdin = { contents: PROGRAM, resolveDir: join(root, 'tooling') };
  const { outputFiles } = await build({ stdin, bundle: true, platform: 'browser', write: false });

  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND'],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0].text });

  const input = readFileSync(join(root, 'examples/gemm.mir'), 'utf8');
  const scheduled = await page.evaluate((text) => globalThis.scheduleText(text), input);
  expect(scheduled).not.toBe(input);
  expect(scheduled).toBe(ms(['schedule', 'examples/gemm.mir', '--finishable']).stdout);
});
