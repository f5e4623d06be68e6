import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onFile } from '@ms/driver/internal/errors';
import { isFinal, isFolder } from '@ms/driver/internal/input/kind';
import { parseSource, readSource } from '@ms/driver/internal/input/mir';
import { requestFor } from '@ms/driver/internal/input/request';
import { checkTarget } from '@ms/driver/internal/input/target';
import { tritonLaunchOf } from '@ms/driver/internal/input/triton';
import { openFile } from '@ms/driver/internal/kernels/files';
import { eachKernelFile, loadOptionsOf } from '@ms/driver/internal/kernels/index';
import { type Options, wholeFrom } from '@ms/driver/internal/options';
import { shortPaths } from '@ms/report/internal';
import type { Command } from 'commander';
import { InputError, UsageError } from '../errors.js';
import { splitAtDashes } from '../llc-flags.js';
import { integerFrom, numberIn } from '../options.js';
import { serve } from '../playground/serve.js';

interface PlaygroundFlags extends Options {
  readonly port?: number;
  readonly outDir?: string;
  readonly function?: string;
}

/** As the page takes it. */
interface Served extends Pick<PlaygroundFlags, 'function'> {
  readonly source: { readonly name: string; readonly text: string };
  readonly cpu?: string;
  readonly launch: Pick<Options, 'lds' | 'workgroupSize'>;
}

/** Beside the folder of the bundle's scripts. */
const SITE = fileURLToPath(new URL('../playground', import.meta.url));

const PORTS = {
  description: 'a port from 0 to 65535',
  has: (port: number) => wholeFrom(0).has(port) && port < 2 ** 16,
};

/** IR and source code become MIR, and whatever holds final code becomes assembly. */
async function textsAt(path: string, name: string, flags: PlaygroundFlags): Promise<Served[]> {
  const input = isFolder(path) ? path : await openFile(path);
  if (typeof input !== 'string' && !isFinal(input.kind)) {
    const request = await requestFor(input.path, flags);
    const { text } = input.isFile ? await readSource(request) : { text: String(input.bytes) };
    const { functions } = parseSource({ file: input.file, text });
    // As in llc, a function's attribute wins.
    const cpu = functions[0].attributes.get('target-cpu') ? undefined : request.mcpu;
    const launch = { lds: request.lds, workgroupSize: request.workgroupSize };
    return [{ source: { name: request.ir ? `${name} (as MIR)` : name, text }, cpu, launch, function: flags.function }];
  }
  const all: Served[] = [];
  await eachKernelFile(input, loadOptionsOf(flags), ({ path: own, text, reading, assembly }) => {
    if (reading.expansion)
      throw new InputError(
        `${own}: the playground cannot read macros or raw words; give it what llvm-mc prints for the file`,
      );
    const triton = tritonLaunchOf(own);
    const { lds = triton?.lds, workgroupSize = triton?.workgroupSize } = flags;
    const source = {
      name: reading.file.startsWith(path) ? name + reading.file.slice(path.length) : reading.file,
      text,
    };
    all.push({
      source,
      cpu: reading.cpu,
      launch: { lds, workgroupSize },
      function: flags.function && assembly.functions[0].name,
    });
  });
  return all;
}

function copySite(folder: string): void {
  onFile('write', folder, () => {
    if (existsSync(folder) && readdirSync(folder).length > 0 && !existsSync(join(folder, 'playground.js')))
      throw new Error('it holds other files; name an empty folder or a new one');
    cpSync(SITE, folder, { recursive: true });
  });
}

async function playground(words: readonly string[], given: PlaygroundFlags): Promise<void> {
  const [paths, llcFlags] = splitAtDashes(words);
  if (given.outDir !== undefined) {
    if (paths.length > 0 || given.port !== undefined)
      throw new UsageError('--out-dir writes the site alone, with no files and no server');
    return copySite(given.outDir);
  }
  checkTarget(given);
  // A link holds the name, and should not give away the folders.
  const names = shortPaths(paths.map((path) => path.replace(/(?<=.)\/+$/, '')));
  const files: Served[] = [];
  for (const [path, name] of names) files.push(...(await textsAt(path, name, { ...given, llcFlags })));
  process.stdout.write(`${await serve(SITE, files, given.port ?? 0)}\n`);
  if (process.stderr.isTTY) process.stderr.write('Open that address in a browser. Ctrl+C ends the server.\n');
}

export function define(command: Command): void {
  command
    .usage('[options] [file...] [-- compiler flags...]')
    .argument('[file...]', 'MIR, IR, source or GPU code to open; - for standard input')
    .option('--port <n>', 'the port on 127.0.0.1 (default: any that is free)', numberIn(PORTS))
    .option('--out-dir <folder>', 'write the site there, for any web host, in place of serving it')
    .option('--function <name>', 'the function to open (default: the longest)')
    .option('--mcpu <processor>', 'processor, such as gfx942 (default: what the file says)')
    .option('--lds <bytes>', "dynamic LDS for each workgroup, added to the kernel's own", integerFrom(0))
    .option('--workgroup-size <n>', 'work-items in a workgroup (default: what the kernel says)', integerFrom(1))
    .action(playground);
}
