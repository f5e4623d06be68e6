// LLVM 23's input and answers. It comes without llc, so they are taken from the middle of a compile by clang.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Phase } from '@ms/llvm';
import { run } from '@ms/llvm/internal';
import { isGpu, type Kernel } from './kernels.js';
import { type Line, type Listing, placesInInput, readListings } from './listing.js';
import { type Setting, tuningFlags } from './setting.js';

const PASSES = { 'pre-ra': 'machine-scheduler', 'post-ra': 'postmisched' };
const TIMEOUT_MS = 300_000;
const VIRTUAL_REGISTER = /%\d+\b/g;

let folder: string | undefined;

async function compile(kernel: Kernel, ir: string, phase: Phase, llvmFlags: readonly string[]) {
  folder ??= execFileSync(fileURLToPath(new URL('../clang-23-env', import.meta.url)), { encoding: 'utf8' }).trim();
  const postRa = phase === 'post-ra' ? ['-misched-postra', '-enable-post-misched'] : [];
  const args = [
    `--target=${kernel.triple}`,
    ...(isGpu(kernel) ? ['-nogpulib'] : []),
    // A function's attributes win over it.
    `${kernel.triple.startsWith('x86') ? '-march' : '-mcpu'}=${kernel.retarget?.to.family ?? kernel.cpu}`,
    ...(kernel.features ? ['-Xclang', '-target-feature', '-Xclang', kernel.features] : []),
    ...['-O2', '-w', '-Xclang', '-disable-llvm-passes', '-S', '-x', 'ir', '-', '-o', '-'],
    ...[...postRa, ...llvmFlags].flatMap((flag) => ['-mllvm', flag]),
  ];
  return run(join(folder, 'clang-23'), args, { input: ir, timeoutMs: TIMEOUT_MS });
}

/** The MIR that reaches the scheduler. */
export async function lower(kernel: Kernel, ir: string, phase: Phase): Promise<string> {
  return (await compile(kernel, ir, phase, [`-stop-before=${PASSES[phase]}`])).stdout.toString();
}

/** The functions that `-print-before` or `-print-after` printed. Their instructions are spelt a little unlike MIR's. */
function readDumps(log: string, when: 'Before' | 'After'): Listing[] {
  const dumps = log.split(/^# \*\*\* IR Dump /m).filter((dump) => dump.startsWith(when));
  return dumps.flatMap((dump) => {
    const body = dump.replace(/^(?:\d+B)?\t/gm, '').replace(/^(?:; predecessors|#).*\n/gm, '');
    const blocks = body.slice(body.search(/^bb\.\d/m)).replace(/^/gm, '  ');
    return readListings(`name: dump\nbody:\n${blocks}\n...`, { loaded: true });
  });
}

const linesOf = ({ blocks }: Listing): Line[] => blocks.flatMap(({ lines }) => lines);

/** The lines that mention each register which `other` lacks, with such registers left nameless. */
function ownRegisters(listing: Listing, other: Listing): Map<string, string> {
  const shared = new Set(linesOf(other).flatMap(({ identity }) => identity.match(VIRTUAL_REGISTER) ?? []));
  const mentions = new Map<string, string[]>();
  for (const { identity } of linesOf(listing)) {
    for (const own of identity.match(VIRTUAL_REGISTER)?.filter((name) => !shared.has(name)) ?? []) {
      const nameless = identity.replace(VIRTUAL_REGISTER, (name) =>
        shared.has(name) ? name : name === own ? '%this' : '%other',
      );
      mentions.set(own, [...(mentions.get(own) ?? []), nameless]);
    }
  }
  return new Map([...mentions].map(([name, lines]) => [name, lines.sort().join('\n')]));
}

/** A value that LLVM 23 moves gets a new register. This gives it back its old one. */
function withOldRegisters(after: Listing, before: Listing): Listing {
  const byMentions = new Map([...ownRegisters(before, after)].map(([name, lines]) => [lines, name]));
  const added = ownRegisters(after, before);
  const restore = (line: Line): Line => ({
    ...line,
    identity: line.identity.replace(VIRTUAL_REGISTER, (name) => byMentions.get(added.get(name) ?? '') ?? name),
  });
  return { ...after, blocks: after.blocks.map(({ label, lines }) => ({ label, lines: lines.map(restore) })) };
}

/**
 * The lines of `input` in LLVM's order, as MIR that only `readListings` takes. The MIR of `-stop-after` has been through
 * further passes, so it gives only the occupancy. Flags are the input's.
 */
export async function scheduled(kernel: Kernel, ir: string, setting: Setting, input: string): Promise<string> {
  const pass = PASSES[setting.phase];
  const { stdout, stderr } = await compile(kernel, ir, setting.phase, [
    ...['-print-before', '-print-after', '-stop-after'].map((flag) => `${flag}=${pass}`),
    ...(setting.strategy === 'default' ? [] : [`-misched=${setting.strategy}`]),
    ...tuningFlags(setting),
  ]);
  const [before, after] = [readDumps(stderr, 'Before'), readDumps(stderr, 'After')];
  const stopped = readListings(stdout.toString(), { loaded: true });
  const functions = readListings(input).map((fn, f) => {
    const lines = linesOf(fn);
    if (linesOf(before[f]).length !== lines.length)
      throw new Error(`${kernel.name}: ${fn.name} is dumped unlike its MIR`);
    const blocks = placesInInput(before[f], withOldRegisters(after[f], before[f])).map((places, b) => {
      const texts = places.map((place) => lines[place]?.text ?? 'NOT_IN_THE_INPUT');
      return [`  ${fn.blocks[b].label}:`, ...texts.map((text) => text.replace(/^/gm, '    '))].join('\n');
    });
    const occupancy = fn.occupancy === undefined ? '' : `  occupancy: ${stopped[f].occupancy}\n`;
    return `name: ${fn.name}\n${occupancy}body:\n${blocks.join('\n')}\n...\n`;
  });
  return functions.join('');
}
