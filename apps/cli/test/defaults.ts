import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ms, root, scratch } from './run.js';

export const CL = '-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -O3 -w -mllvm -amdgpu-internalize-symbols';

export const instructions = (assembly) => assembly.match(/^\t[a-z].*/gm).map((line) => line.replace(/\s*(;|# ).*/, ''));

/** A folder with the files of cases/defaults. Commands are given as one text, and any words with spaces after it. */
export function withCases(files = {}) {
  const cwd = scratch(files);
  cpSync(join(root, 'apps/cli/test/cases/defaults'), cwd, { recursive: true });
  cpSync(join(root, 'apps/cli/test/cases/legality/readlane-sink.ll'), join(cwd, 'readlane-sink.ll'));
  return {
    cwd,
    run: (line, ...more) => ms([...line.split(' '), ...more], { cwd }),
    sh: (command) => execFileSync('sh', ['-c', command], { cwd, encoding: 'utf8', timeout: 120_000, stdio: 'pipe' }),
    read: (name) => readFileSync(join(cwd, name), 'latin1'),
    write: (name, text) => writeFileSync(join(cwd, name), text),
    has: (name) => existsSync(join(cwd, name)),
  };
}
