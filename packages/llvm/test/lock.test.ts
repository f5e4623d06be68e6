import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const source = (name) => JSON.stringify(new URL(`../src/${name}.ts`, import.meta.url));

/** Runs a program that takes a lock and then does `rest`. */
function afterLocking(rest) {
  const folder = mkdtempSync(join(tmpdir(), 'ms-llvm-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const program = `
    import { writeFileSync } from 'node:fs';
    import { withTemporary } from ${source('files')};
    import { lockFile } from ${source('lock')};
    const folder = process.argv[1];
    await lockFile(folder + '/run', { staleMs: 2500, waitMs: 0 });
    writeFileSync(folder + '/locked', '');
    ${rest}`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', program, folder];
  const { status, signal, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8', timeout: 60_000 });
  expect(existsSync(join(folder, 'locked')), stderr).toBe(true);
  return { status, signal, files: readdirSync(folder) };
}

test.each([
  ['', 0],
  ['process.exitCode = 3', 3],
  ['process.exit(0)', 0],
  ['throw new Error()', 1],
  ['await new Promise(() => {})', 13],
])("a lock goes with its program, and `%s` keeps Node's status %d", (rest, status) => {
  expect(afterLocking(rest)).toEqual({ status, signal: null, files: ['locked'] });
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s ends a program that has a lock and a temporary file', (signal) => {
  const rest = `await withTemporary(folder, (path) => {
    writeFileSync(path, '');
    process.kill(process.pid, '${signal}');
    return new Promise((resolve) => setTimeout(resolve, 10_000));
  });`;
  expect(afterLocking(rest)).toEqual({ status: null, signal, files: ['locked'] });
});
