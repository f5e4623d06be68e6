// Runs a batch over some files and over ten times as many, and then the first again with a kill halfway and --resume.
// It fails if memory grows or the records differ. Linux only, for /proc.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { batch } from '@ms/driver';

const { values, positionals } = parseArgs({
  options: { files: { type: 'string', default: '3000' }, like: { type: 'string' } },
  allowPositionals: true,
});
// Each run is a process of its own, to have its own peak and to be killed.
if (process.send) {
  await batch(positionals[0], { output: positionals[1], jobs: 2, resume: true });
  process.exit();
}
const fileCount = Number(values.files);

/** One file in this many is not MIR, so that failures are resumed too. */
const BAD_EVERY = 997;
const ALLOWED_GROWTH = 1.25;

/** Each has names of its own, which a cache that is never emptied would keep. */
const tinyKernel = (index: number): string => `# RUN: llc -mcpu=gfx1030
---
name: kernel${index}
body: |
  bb.0:
    %p${index}:vreg_64 = COPY $vgpr0_vgpr1
    %x${index}:vgpr_32 = GLOBAL_LOAD_DWORD %p${index}, ${index % 2048}, 0, implicit $exec :: (load (s32), addrspace 1)
    GLOBAL_STORE_DWORD %p${index}, %x${index}, 0, 0, implicit $exec :: (store (s32), addrspace 1)
    S_ENDPGM 0
...
`;

function writeInputs(folder: string, count: number): void {
  const example = values.like && readFileSync(values.like, 'utf8');
  mkdirSync(folder);
  for (let index = 1; index <= count; index++) {
    writeFileSync(join(folder, `${index}.mir`), index % BAD_EVERY === 0 ? '?' : example || tinyKernel(index));
  }
}

/** Returns the peak of resident memory, in MiB. */
async function peakOf(inputs: string, output: string, killAtBytes = Number.POSITIVE_INFINITY): Promise<number> {
  const child = fork(fileURLToPath(import.meta.url), [inputs, output]);
  let peak = 0;
  const timer = setInterval(() => {
    const highest = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'));
    if (highest) peak = Math.round(Number(highest[1]) / 1024);
    if ((statSync(output, { throwIfNoEntry: false })?.size ?? 0) >= killAtBytes) child.kill('SIGKILL');
  }, 50);
  const [status, signal] = await once(child, 'exit');
  clearInterval(timer);
  const isAsPlanned = Number.isFinite(killAtBytes) ? signal === 'SIGKILL' : status === 0;
  if (!isAsPlanned) throw new Error(`the batch ended with ${signal ?? status}`);
  return peak;
}

const folder = mkdtempSync(join(tmpdir(), 'ms-soak-'));
const at = (name: string): string => join(folder, name);
try {
  writeInputs(at('few'), fileCount);
  writeInputs(at('many'), 10 * fileCount);
  const few = await peakOf(at('few'), at('whole.jsonl'));
  const many = await peakOf(at('many'), at('many.jsonl'));
  console.log(`peak resident MiB: ${few} for ${fileCount} files, ${many} for ${10 * fileCount}`);

  await peakOf(at('few'), at('resumed.jsonl'), statSync(at('whole.jsonl')).size / 2);
  await peakOf(at('few'), at('resumed.jsonl'));
  const [whole, resumed] = ['whole.jsonl', 'resumed.jsonl'].map((name) =>
    readFileSync(at(name), 'utf8').replace(/"milliseconds":[\d.]+/g, ''),
  );
  const records = whole.split('\n').length - 1;
  const failures = whole.split('"error":').length - 1;
  console.log(
    `${records} records, ${failures} of failures; killed and resumed: ${whole === resumed ? 'the same' : 'DIFFERENT'}`,
  );
  const isFlat = many <= ALLOWED_GROWTH * few;
  if (whole !== resumed || !isFlat || failures !== Math.floor(fileCount / BAD_EVERY)) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
