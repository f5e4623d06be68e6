// Lowers our own kernels with the llc of other LLVMs, and has `ms` schedule and check the MIR. Needs clang-19, whose
// IR they all read, and `ms tables LLC` for each.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { scheduleFile } from '@ms/driver/internal/schedule/file';
import { listening } from '@ms/driver/internal/warnings';
import { program } from 'commander';
import { type Kernel, ownKernels } from '../parity/kernels.js';
import { clangArguments } from '../parity/llc-cache.js';

const PHASES = {
  'pre-ra': { llc: ['-stop-before=machine-scheduler'], postRa: false },
  'post-ra': { llc: ['-misched-postra', '-stop-before=postmisched'], postRa: true },
};
const LIMITS = { encoding: 'utf8', timeout: 120_000, maxBuffer: 1 << 28 } as const;

const scratch = mkdtempSync(join(tmpdir(), 'ms-other-llvms-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

function irOf(kernel: Kernel): string {
  if (kernel.source.endsWith('.ll')) return readFileSync(kernel.source, 'utf8');
  return execFileSync('clang-19', [...clangArguments(kernel), kernel.source], LIMITS);
}

const llcs = program.argument('<llc...>').parse().args;
const kernels = ownKernels().map((kernel) => ({ ...kernel, ir: irOf(kernel) }));
for (const llc of llcs) {
  for (const [phase, flags] of Object.entries(PHASES)) {
    const files = kernels.flatMap(({ name, triple, cpu, ir }) => {
      const args = [`-mtriple=${triple}`, `-mcpu=${cpu}`, ...flags.llc];
      const { status, stdout, stderr } = spawnSync(llc, args, { ...LIMITS, input: ir });
      if (status !== 0) console.log(`Left out, because ${llc} fails: ${name}: ${stderr.split('\n')[0]}`);
      writeFileSync(join(scratch, `${name}.mir`), stdout);
      return status === 0 ? [`${name}.mir`] : [];
    });
    const said: string[] = [];
    const options = { postRa: flags.postRa, verify: true };
    let passed = 0;
    const scheduleAll = async (): Promise<void> => {
      for (const name of files) {
        await scheduleFile({ file: join(scratch, name), options }).then(
          () => passed++,
          (error) => said.push(error.message),
        );
      }
    };
    await listening(({ message }) => said.push(message), scheduleAll);
    console.log(`${llc}, ${phase}: ${passed} of ${files.length} files pass\n${said.join('\n')}`);
    if (passed < files.length || said.join().includes("is read with 22's tables")) process.exitCode = 1;
  }
}
