import { isUtf8 } from 'node:buffer';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { type MachineFunction, type MirModule, type Phase, parseMir } from '@ms/mir';
import { MAX_MIR_LENGTH } from '@ms/mir/internal';
import { causeOf, InputError } from '../errors.js';
import type { Options } from '../options.js';
import { checkHeap } from './heap.js';
import { isIrRequest, type Request } from './request.js';
import { rememberFile } from './target.js';

/** MIR text, and its name in messages. */
export interface Source {
  readonly file: string;
  readonly text: string;
}

export const phaseOf = ({ postRa }: Options): Phase => (postRa ? 'post-ra' : 'pre-ra');

async function readBytes(path: string): Promise<Buffer> {
  const checkSize = (size: number): void => {
    if (size > MAX_MIR_LENGTH) throw new Error(`it is over ${MAX_MIR_LENGTH / 2 ** 20} MiB; split it by function`);
  };
  const stats = path === '-' ? undefined : statSync(path);
  if (stats?.isFile()) {
    checkSize(stats.size);
    return readFileSync(path);
  }
  // A pipe has no size, and may never end.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stats ? createReadStream(path) : process.stdin) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readText(path: string, file: string): Promise<string> {
  let bytes: Buffer;
  try {
    bytes = await readBytes(path);
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${causeOf(error)}`);
  }
  const text = bytes.toString();
  // Such bytes could not be written back as they were. The parser says more about binary files.
  if (!isUtf8(bytes) && !text.includes('\0')) {
    const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
    throw new InputError(`${file}:${line}: this is not UTF-8 text: save MIR as UTF-8`);
  }
  return text;
}

/** Reads the text of a file or, for `-`, standard input. IR and bitcode are lowered to MIR by the installed llc. */
export async function readSource(request: Request): Promise<Source> {
  const { file: path } = request;
  if (isIrRequest(request)) {
    const { lower } = await import('@ms/llvm/internal');
    return { file: `${path} (as MIR)`, text: await lower(request.llvm, request.ir, phaseOf(request)) };
  }
  const file = path === '-' ? '<stdin>' : path;
  return { file, text: await readText(path, file) };
}

export function parseSource({ file, text }: Source): MirModule {
  const module = parseMir(text, { file });
  for (const fn of module.functions) checkHeap('schedule', [fn]);
  checkHeap('read', module.functions);
  rememberFile(module, text);
  return module;
}

export const readModule = async (request: Request): Promise<MirModule> => parseSource(await readSource(request));

/** Whether the file says that the function is past register allocation. */
export const isAllocated = (fn: MachineFunction): boolean => fn.properties.noVRegs === true;

/** The phase to measure a function in: the option's, unless the file says that it is past allocation. */
export const measuredPhase = (fn: MachineFunction, options: Options): Phase =>
  isAllocated(fn) ? 'post-ra' : phaseOf(options);

export function selectFunctions(module: MirModule, name?: string): readonly MachineFunction[] {
  const selected = module.functions.filter((fn) => name === undefined || fn.name === name);
  if (selected.length > 0) return selected;
  const names = module.functions.map((fn) => fn.name).join(', ');
  throw new InputError(`${module.functions[0].file} has no function '${name}'; it has ${names}`);
}
