import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

/** The test files of one process share it, and it ends with that process. */
let browser: ReturnType<typeof chromium.launch> | undefined;

export function launch() {
  browser ??= chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  return browser;
}

/** The test fails if the page logs anything that is not `expected`, throws, or asks for anything outside `home`. */
export async function newPage(home, viewport, expected = /^$/) {
  const page = await (await launch()).newPage({ viewport });
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on('console', (message) => expected.test(message.text()) || faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'request',
    (request) => [home, 'blob:'].some((start) => request.url().startsWith(start)) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  return page;
}

export const details = (page) => page.locator('#details').innerText();
export const selected = (page) => page.locator('#instructions [aria-selected=true]').getAttribute('id');
export const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

/** Whether the middle of an element is on the screen, with nothing over it. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const top = document.elementFromPoint(x + width / 2, y + height / 2);
    return element.contains(top) || (element instanceof SVGElement && element.closest('.canvas').contains(top));
  });
