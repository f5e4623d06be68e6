// What each job needs of this machine, found by the same searches that the job itself makes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkTakesBridge } from './bridge.js';
import { LlvmError } from './error.js';
import { findLlvm, LLVM_MAJOR, type Llvm, majorOf } from './install.js';
import { findCompiler, findHeaders } from './native-build.js';

/** Something to install. `lack` says what is wrong, and how to get it. */
export interface Need {
  readonly name: string;
  readonly found?: string;
  readonly lack?: string;
}

export interface Readiness {
  readonly needs: readonly Need[];
  /** Each with the names of the needs that it lacks. */
  readonly jobs: readonly { readonly job: string; readonly lacks: readonly string[] }[];
}

const TOOLS = ['llvm-mc', 'llvm-mca', 'llvm-dis', 'llvm-objdump', 'llvm-readelf', 'llvm-objcopy', 'llvm-cxxfilt'];

const JOBS = {
  'Schedule, explain and compare MIR; time, check and tune GPU assembly; the playground': [],
  'Read IR, bitcode, code objects and libraries; write objects': ['LLVM'],
  'Read HIP, OpenCL and C source': ['LLVM', 'clang'],
  'Compile and tune IR with our schedules, also from Triton': ['LLVM', "LLVM's headers", 'C++ compiler'],
  'Use our schedules in a clang or HIP build': ['LLVM', "LLVM's headers", 'C++ compiler', 'clang'],
  'The same with link-time optimization': ['LLVM', "LLVM's headers", 'C++ compiler', 'clang', 'lld'],
};

/** In the name of a package, `N` stands for LLVM's major version. */
const install = (name: string, major: number): string =>
  `Install it (Debian, Ubuntu: apt install ${name.replace('N', `${major}`)}).`;

function beside(llvm: Llvm, tools: readonly string[], from: string): string {
  const missing = tools.filter((tool) => !existsSync(join(llvm.binDir, tool)));
  if (missing.length > 0)
    throw new LlvmError(`${llvm.binDir} has no ${missing.join(', ')}. ${install(from, majorOf(llvm))}`);
  return llvm.binDir;
}

export async function readiness(): Promise<Readiness> {
  const found = findLlvm();
  const ofLlvm = async (from: string, find: (llvm: Llvm) => string | Promise<string>): Promise<string> =>
    find(await found.catch(() => Promise.reject(new LlvmError(`it goes with LLVM. ${install(from, LLVM_MAJOR)}`))));
  const searches = {
    LLVM: found.then((llvm) => `${llvm.version} in ${beside(llvm, TOOLS, 'llvm-N')}`),
    "LLVM's headers": ofLlvm('llvm-N-dev', (llvm) => {
      checkTakesBridge(llvm);
      return findHeaders(llvm);
    }),
    'C++ compiler': findCompiler(),
    clang: ofLlvm('clang-N', (llvm) => join(beside(llvm, ['clang'], 'clang-N'), 'clang')),
    lld: ofLlvm('lld-N', (llvm) => join(beside(llvm, ['ld.lld'], 'lld-N'), 'ld.lld')),
  };
  const needs = await Promise.all(
    Object.entries(searches).map(([name, search]) =>
      search.then(
        (place): Need => ({ name, found: place }),
        (error: Error): Need => ({ name, lack: error.message }),
      ),
    ),
  );
  const isLacking = (name: string): boolean => needs.some((need) => need.name === name && need.lack !== undefined);
  return { needs, jobs: Object.entries(JOBS).map(([job, names]) => ({ job, lacks: names.filter(isLacking) })) };
}
