// The one place where a file and options become a request. What the input says of itself fills what the options leave open.

import type { Llvm } from '@ms/llvm';
import type { Input } from '@ms/llvm/internal';
import type { AssemblyOptions } from '@ms/timing';
import { InputError, UsageError } from '../errors.js';
import type { Options } from '../options.js';
import { withPlainTarget } from './host.js';
import { isFolder, isMir, kindAt } from './kind.js';
import { tritonLaunchOf } from './triton.js';

/** The options as they hold for one file. It is plain data unless a plug-in was given as a value. */
export interface Request extends Options {
  readonly file: string;
  /** These two are there if the file is IR. */
  readonly llvm?: Llvm;
  readonly ir?: Input;
  /** The IR is Triton's, and is compiled as Triton would. */
  readonly isTriton?: boolean;
}

export type IrRequest = Request & Required<Pick<Request, 'llvm' | 'ir'>> & Pick<AssemblyOptions, 'tripsByFunction'>;

export const isIrRequest = <Given extends Request>(request: Given): request is Given & IrRequest =>
  request.ir !== undefined;

async function withLaunch<Given extends Options>(file: string, given: Given) {
  const options = await withPlainTarget(given);
  const launch = tritonLaunchOf(file);
  const { mcpu = launch?.cpu, lds = launch?.lds, workgroupSize = launch?.workgroupSize } = options;
  if (launch && mcpu !== launch.cpu) {
    throw new InputError(`${file} is for ${launch.cpu}, as ${launch.file} says, and not for ${mcpu}; leave out --mcpu`);
  }
  return { request: { ...options, file, mcpu, lds, workgroupSize }, launch };
}

/** For a file that is to be compiled. */
export async function irRequestFor<Given extends Options>(path: string, options: Given): Promise<Given & IrRequest> {
  const file = isFolder(path) ? await (await import('../kernels/ir.js')).irFileIn(path) : path;
  if (kindAt(file) === 'mir') {
    const remedy = 'give the IR, and the MIR with --order';
    throw new UsageError(`${file}: a compile cannot be finished from MIR, which lacks some of LLVM's state; ${remedy}`);
  }
  if (file === '-') throw new UsageError('the input is read more than once, so it must be a file');
  const { request, launch } = await withLaunch(file, options);
  return { ...request, ...(await (await import('./ir.js')).loadIr(file, request, launch)) };
}

/** For MIR, for whatever gives IR, or `-` for standard input. */
export async function requestFor<Given extends Options>(file: string, options: Given): Promise<Given & Request> {
  return isMir(file) ? (await withLaunch(file, options)).request : irRequestFor(file, options);
}
