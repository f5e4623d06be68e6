import type { Llvm } from '@ms/llvm';
import { rulesFor } from '../tables/choose.js';
import { note } from '../warnings.js';

const found = new Map<string, Promise<Llvm>>();

/** Looks for LLVM once, for as long as the environment stays the same. */
export async function installedLlvm(): Promise<Llvm> {
  const key = `${process.env.MS_LLVM_BIN} ${process.env.PATH}`;
  const search = found.get(key) ?? import('@ms/llvm').then(({ findLlvm }) => findLlvm());
  found.set(key, search);
  const llvm = await search;
  // The MIR of an earlier release shows where it is from, and gets its note when it is read.
  const release = Number.parseInt(llvm.version, 10);
  if (release > 23) note(`this is LLVM ${llvm.version}; ${rulesFor(release)}`);
  return llvm;
}
