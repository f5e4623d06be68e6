import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { estimateCycles } from '@ms/llvm';
import { runTool } from '@ms/llvm/internal';
import { cached, type Figures, type Subject, TRIPLE } from './measure.js';

/** One run of `ms tune`. */
export interface Tuning extends Figures {
  /** What scheduled the best candidate. */
  readonly scheduler: string;
  readonly candidates: number;
  readonly failures: readonly string[];
  /** Its time, over that of a plain compile just before. */
  readonly timeRatio: number;
}

async function timed<T>(action: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await action(), performance.now() - start];
}

/** The built command, as users run it. Its results are kept until the build changes. */
export class Program {
  private readonly digest: string;

  /** `folder` is that of `@ms/cli`, and `threads` what each `ms tune` may use. */
  constructor(
    private readonly folder: string,
    readonly threads: number,
  ) {
    const dist = join(folder, 'dist/lib');
    const hash = createHash('sha256');
    for (const name of readdirSync(dist).sort()) if (name.endsWith('.js')) hash.update(readFileSync(join(dist, name)));
    this.digest = hash.digest('hex');
  }

  tune(subject: Subject, goal: string): Promise<Tuning> {
    return cached(subject, `${this.digest} tune ${goal} ${this.threads}`, async () => {
      const { llvm, cpu, file } = subject;
      const [, plainTime] = await timed(() => runTool(llvm, 'llc', [`-mcpu=${cpu}`, '-o', '-', file]));
      const [{ json }, time] = await timed(() =>
        this.run(subject, ['tune', '--goal', goal, '--jobs', String(this.threads)]),
      );
      const [{ ms, scheduler }] = json.functions;
      return { ...ms, scheduler, candidates: json.candidates, failures: json.failures, timeRatio: time / plainTime };
    });
  }

  /** One compile under `--strategy search`, which sees no final code. */
  search(subject: Subject): Promise<Figures> {
    return cached(subject, `${this.digest} search`, async () => {
      const { json, output } = await this.run(subject, ['compile', '--strategy', 'search', '--verify', '--no-compare']);
      const lines = output.split('-- End function')[0].split('\n');
      const assembly = `${lines.filter((line) => /^\s+[a-z]|^[\w.$]+:/.test(line)).join('\n')}\n`;
      const cycles = await estimateCycles(subject.llvm, { assembly }, { triple: TRIPLE, cpu: subject.cpu });
      return { ...json.functions[0].ms, cycles };
    });
  }

  private async run({ file, cpu }: Subject, args: readonly string[]) {
    const scratch = await mkdtemp(join(tmpdir(), 'ms-quality-'));
    try {
      const path = join(scratch, 'kernel.s');
      const words = [join(this.folder, 'bin/ms.js'), ...args, file, '--mcpu', cpu, '--json', '-o', path];
      const { stdout } = await promisify(execFile)(process.execPath, words);
      return { json: JSON.parse(stdout), output: await readFile(path, 'utf8') };
    } finally {
      await rm(scratch, { recursive: true });
    }
  }
}
