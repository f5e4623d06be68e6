// Measures the tables of docs/gains.md: `ms tune` on CPU kernels, by this machine's clock and on in-order cores.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type TunedFunction, type TuneOptions, tune } from '@ms/driver';
import { Command } from 'commander';
import { change, geometricMean, median, row } from '../quality/figures.js';

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const KERNELS = fromHere('kernels');
const DRIVER = fromHere('../../examples/measure/driver.c');

/** Contraction would make results depend on the compiler. */
const C_FLAGS = ['-O2', '-ffp-contract=off', '-fPIE'];
const LLVM_SCHEDULERS = [
  ...['converge', 'ilpmax', 'ilpmin'].map((name) => `-misched=${name}`),
  ...['topdown', 'bottomup', 'bidirectional'].map((name) => `-misched-prera-direction=${name}`),
  '-enable-misched=false',
];
const PLAIN = './clang.so';
const ROUNDS = 101;
const TIMEOUT_MS = 900_000;

/** The flags for clang, and the emulator. */
const CORES: Record<string, [flags: string[], emulator: string]> = {
  'cortex-a55': [['--target=aarch64-linux-gnu', '-mcpu=cortex-a55'], 'qemu-aarch64'],
  'sifive-u74': [['--target=riscv64-linux-gnu', '-mcpu=sifive-u74'], 'qemu-riscv64'],
};

const options = new Command('cpu-kernels')
  .option('-k, --kernels <regexp>', 'only the kernels whose names match', '')
  .option('--core <name>', `tune by the model of ${Object.keys(CORES).join(' or ')}, not by this machine's clock`)
  .option('--budget <seconds>', 'for each kernel', '120')
  .parse()
  .opts();

const cwd = mkdtempSync(join(tmpdir(), 'ms-cpu-kernels-'));
process.on('exit', () => rmSync(cwd, { recursive: true }));
const run = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd, encoding: 'utf8', timeout: TIMEOUT_MS });

async function tuneObject(options: TuneOptions = {}): Promise<TunedFunction> {
  const { object, functions } = await tune(join(cwd, 'k.ll'), { ...options, object: true });
  writeFileSync(join(cwd, 'tuned.o'), object as Uint8Array);
  return functions[0];
}

function prepare(source: string, target: readonly string[]): void {
  run('clang-22', ...target, ...C_FLAGS, '-O0', '-Dkernel=reference', '-c', source, '-o', 'reference.o');
  run('clang-22', ...target, ...C_FLAGS, '-S', '-emit-llvm', source, '-o', 'k.ll');
}

/** Each library's median time against clang's, from rounds in which all take their turn. */
function timeAll(libraries: readonly string[]): number[] {
  const rounds = Array.from({ length: ROUNDS }, () => libraries.map((name) => Number(run('./driver', name, PLAIN))));
  return libraries.map((_, at) => median(rounds.map((ratios) => ratios[at])));
}

/** Against clang: gcc, the best of LLVM's schedulers, and ours. LLVM's best is chosen in a series of its own. */
async function byClock(source: string): Promise<number[]> {
  const build = (name: string, compiler: string, ...flags: string[]): string => {
    run(compiler, '-march=native', ...C_FLAGS, ...flags, '-c', source, '-o', 'k.o');
    run('ld', '-shared', 'k.o', '-o', name);
    return name;
  };
  prepare(source, ['-march=native']);
  run('clang-22', '-O2', DRIVER, '-o', 'driver');
  run('./driver', build('./unoptimized.so', 'clang-22', '-O0', '-fPIC'), build(PLAIN, 'clang-22'));
  const others = [PLAIN, ...LLVM_SCHEDULERS.map((flag, at) => build(`./llvm${at}.so`, 'clang-22', '-mllvm', flag))];
  const measure = `cd '${cwd}' && ld -shared {} -o new.so && ./driver ./new.so ${PLAIN}`;
  await tuneObject({ budget: Number(options.budget), measure });
  run('ld', '-shared', 'tuned.o', '-o', 'tuned.so');
  const trial = timeAll(others);
  return timeAll([build('./gcc.so', 'gcc'), others[trial.indexOf(Math.min(...trial))], './tuned.so']);
}

/** Against llc by llvm-mca: the best of LLVM's schedulers, and ours, which must then compute the same. */
async function byModel(source: string): Promise<number[]> {
  const [target, emulator] = CORES[options.core];
  prepare(source, target);
  const { llc, ms, ranked } = await tuneObject();
  const sources = ['bare-check.c', '../bridge/programs/runtime.c'].map(fromHere);
  const bare = ['-O1', '-ffreestanding', '-nostdlib', '-static', '-fuse-ld=lld'];
  run('clang-22', ...target, ...bare, ...sources, 'reference.o', 'tuned.o', '-o', 'tuned');
  run(emulator, 'tuned');
  return [ranked?.find(({ scheduler }) => scheduler.startsWith('llc:')) ?? llc, ms].map(
    ({ cycles }) => cycles / llc.cycles,
  );
}

const names = readdirSync(KERNELS).filter((name) => name.endsWith('.c') && name.match(options.kernels));
console.log(row('Kernel', ...(options.core ? [] : ['gcc']), "LLVM's best", 'ms tune'));
const results: number[][] = [];
for (const name of names) {
  const ratios = await (options.core ? byModel : byClock)(join(KERNELS, name));
  console.log(row(name.replace('.c', ''), ...ratios.map(change)));
  results.push(ratios);
}
console.log(
  row('Geometric mean', ...results[0].map((_, at) => change(geometricMean(results.map((ratios) => ratios[at]))))),
);
