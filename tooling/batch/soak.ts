// Runs a batch over many files whole, then again with a kill halfway and --resume. It fails if memory grows or the
// records differ. Linux only, for /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { values } = parseArgs({ options: { files: { type: 'string', default: '10000' } } });
const fileCount = Number(values.files);

/** One file in this many is not MIR, so that failures are resumed too. */
const BAD_EVERY = 997;
const ALLOWED_GROWTH = 1.25;

interface Sample {
  readonly writtenBytes: number;
  readonly residentMiB: number;
}

function writeInputs(folder: string): void {
  const example = (name: string): string => readFileSync(join(root, `examples/${name}.mir`), 'utf8');
  const shader = `# RUN: llc -mcpu=gfx1030\n${example('pixel-shader')}`;
  const kernel = example('work-queue');
  mkdirSync(join(folder, 'in'));
  for (let index = 1; index <= fileCount; index++) {
    const text = index % 10 === 0 ? kernel : shader;
    writeFileSync(join(folder, `in/${index}.mir`), index % BAD_EVERY === 0 ? '?' : text);
  }
}

async function batch(cwd: string, output: string, killAtBytes = Number.POSITIVE_INFINITY): Promise<Sample[]> {
  const args = [join(root, 'tooling/bootstrap.mjs'), 'ms', 'batch', 'in', '--jobs', '2', '--resume', '-o', output];
  const child = spawn(process.execPath, args, { cwd, stdio: 'ignore' });
  const samples: Sample[] = [];
  const timer = setInterval(() => {
    const writtenBytes = statSync(join(cwd, output), { throwIfNoEntry: false })?.size ?? 0;
    const resident = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'));
    if (resident) samples.push({ writtenBytes, residentMiB: Number(resident[1]) / 1024 });
    if (writtenBytes >= killAtBytes) child.kill('SIGKILL');
  }, 50);
  const [status, signal] = await once(child, 'exit');
  clearInterval(timer);
  const isAsPlanned = Number.isFinite(killAtBytes) ? signal === 'SIGKILL' : status === 0;
  if (!isAsPlanned) throw new Error(`ms batch ended with ${signal ?? status}`);
  return samples;
}

const folder = mkdtempSync(join(tmpdir(), 'ms-soak-'));
try {
  writeInputs(folder);
  const samples = await batch(folder, 'whole.jsonl');
  const { size } = statSync(join(folder, 'whole.jsonl'));
  const peaks = [0, 1, 2, 3].map((quarter) => {
    const within = samples.filter(({ writtenBytes }) => Math.floor((4 * writtenBytes) / (size + 1)) === quarter);
    return Math.round(within.reduce((peak, { residentMiB }) => Math.max(peak, residentMiB), 0));
  });
  console.log(`${fileCount} files; peak resident MiB in each quarter: ${peaks.join(', ')}`);

  await batch(folder, 'resumed.jsonl', size / 2);
  await batch(folder, 'resumed.jsonl');
  const [whole, resumed] = ['whole.jsonl', 'resumed.jsonl'].map((name) =>
    readFileSync(join(folder, name), 'utf8').replace(/"milliseconds":[\d.]+/g, ''),
  );
  const records = whole.split('\n').length - 1;
  const failures = whole.split('"error":').length - 1;
  console.log(
    `${records} records, ${failures} of failures; killed and resumed: ${whole === resumed ? 'the same' : 'DIFFERENT'}`,
  );
  const isFlat = peaks[3] <= ALLOWED_GROWTH * peaks[0];
  if (whole !== resumed || !isFlat || failures !== Math.floor(fileCount / BAD_EVERY)) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
