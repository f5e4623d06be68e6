// llc leaves out some waits and wait states, and a search seeks those gaps out. So all GPU code is checked in its final form.
import { AssemblyError, type ReadOptions, type Repaired, readAssembly, repairAssembly } from '@ms/assembly';
import type { RunLimits } from '@ms/llvm/internal';
import { causeOf } from '../errors.js';
import type { Warning } from '../warnings.js';

/** Code in which the check finds no fault. */
export interface Safe extends Pick<Repaired, 'text' | 'edits'> {
  /** Why a function may still be unsafe. An entry without one is about them all. */
  readonly unjudged: readonly { readonly function?: string; readonly message: string }[];
  /** A line if anything was repaired, and one if anything was not judged. */
  readonly remarks: readonly Warning[];
}

type Reading = ReadOptions & { readonly file: string };

function readingErrorOf(text: string, reading: Reading): AssemblyError | undefined {
  try {
    readAssembly(text, reading);
    return undefined;
  } catch (error) {
    if (error instanceof AssemblyError) return error;
    throw error;
  }
}

/** Text that cannot be read is not judged. Text that is unsafe and cannot be repaired is an error. */
async function repair(text: string, reading: Reading, limits: RunLimits): Promise<Repaired | string> {
  try {
    return repairAssembly(text, reading);
  } catch (error) {
    const unreadable = readingErrorOf(text, reading);
    if (unreadable === undefined) throw error;
    if (unreadable.code !== 'needs-assembler' || reading.expansion) return unreadable.message;
  }
  // A compiler passes inline assembly on as it was written, macros and all.
  const { expand } = await import('../kernels/expansion.js');
  const expansion = await expand(text, { ...limits, ...reading }).catch(causeOf);
  return typeof expansion === 'string' ? expansion : repair(text, { ...reading, expansion }, limits);
}

const andMore = ({ length }: readonly unknown[]): string => (length > 1 ? ` (and ${length - 1} more)` : '');

/** Gives the very text that it was given, unless that is unsafe. */
export async function makeSafe(text: string, reading: Reading, limits: RunLimits = {}): Promise<Safe> {
  const result = await repair(text, reading, limits);
  const {
    repaired = [],
    edits = [],
    ...rest
  } = typeof result === 'string' ? { text, unjudged: [{ message: result.split('\n')[0] }] } : result;
  const unjudged: Safe['unjudged'] = rest.unjudged;
  const remarks: Warning[] = [];
  if (repaired.length > 0) {
    const [{ function: name, message }] = repaired;
    const what = `repaired unsafe code in ${name}: ${message}${andMore(repaired)}`;
    remarks.push({ level: 'note', message: `${reading.file}: ${what}` });
  }
  if (unjudged.length > 0) {
    const [{ function: name = 'this code', message }] = unjudged;
    const what = `${name} is not known to be safe: ${message}${andMore(unjudged)}`;
    remarks.push({ level: 'warning', message: `${reading.file}: ${what}` });
  }
  return { text: rest.text, edits, unjudged, remarks };
}
