// Compares our schedules with llc on hand-written MIR that has RUN lines, such as LLVM's own tests.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LLC_FLAGS, translatedValue } from '@ms/driver/internal/llc-options';
import type { Options } from '@ms/driver/internal/options';
import { scheduleFile } from '@ms/driver/internal/schedule/file';
import { readListings } from './listing.js';
import { llvm } from './llc-cache.js';
import { firstLine } from './survey.js';

const SCHEDULES = /(?:run-pass|passes|start-before|stop-after)[= ]\S*?(machine-scheduler|postmisched)/;
/** The flags that both sides take. The others, most of which ask for debug output, go to neither. */
const SHARED_FLAG =
  /(?<=\s-?)-(?:mtriple|march|mcpu|mattr|misched|misched-p\w+-direction|amdgpu-(?:sched-strategy|use-amdgpu-trackers|disable-unclustered[\w-]+))(?:=\S+| (?!-)[^\s%]+|(?=\s))/g;

/** Each different way in which the file is scheduled: the pass, then the flags. */
function runsOf(text: string, pass: string | undefined): string[][] {
  const lines = Array.from(text.matchAll(/RUN:(.*)/g), (match) => match[1].trim()).join('\n');
  const runs = lines
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((line) => {
      const name = pass ?? SCHEDULES.exec(line)?.[1];
      const flags = (line.split('|')[0].match(SHARED_FLAG) ?? []).map((flag) =>
        flag.replace(' ', '=').replace(/["']/g, ''),
      );
      return name && (flags.length > 0 || !pass) ? [[name, ...flags].join(' ')] : [];
    });
  return [...new Set(runs)].slice(0, pass ? 1 : undefined).map((run) => run.split(' '));
}

function optionsOf(pass: string, flags: readonly string[]): Options {
  const pairs = flags.map((flag) => /^-([\w-]+)=?(.*)/.exec(flag)?.slice(1) as [string, string]);
  const given = Object.fromEntries(pairs);
  const byAttribute = given['amdgpu-sched-strategy']?.replace('maxocc', 'max-occupancy-experimental');
  return {
    postRa: pass === 'postmisched',
    mtriple: given.mtriple ?? given.march,
    mcpu: given.mcpu,
    mattr: pairs.flatMap(([flag, value]) => (flag === 'mattr' ? value : [])).join() || undefined,
    strategy: given.misched ?? (byAttribute && `gcn-${byAttribute}`),
    direction: (given['misched-prera-direction'] ?? given['misched-postra-direction']) as Options['direction'],
    set: [...LLC_FLAGS].flatMap(([name, flag]) =>
      flag in given ? `${name}=${translatedValue(flag, given[flag])}` : [],
    ),
  };
}

function output(program: string, args: readonly string[], input: string): string | Error {
  const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1' };
  const { status, stdout, stderr } = spawnSync(program, args, {
    input,
    env,
    encoding: 'utf8',
    timeout: 60_000,
    maxBuffer: 1 << 28,
  });
  return status === 0 ? stdout : new Error(/^.*error.*/im.exec(stderr)?.[0] ?? 'no message');
}

/** By function, its instructions without flags, and with registers numbered by first mention. */
function orders(mir: string): Map<string, string> {
  return new Map(
    readListings(mir, { loaded: true }).map(({ name, blocks }) => {
      const numbers = new Map<string, number>();
      const text = blocks.flatMap(({ label, lines }) => [label, ...lines.map(({ identity }) => identity)]).join('\n');
      const renumber = (reg: string): string => `%${numbers.get(reg) ?? numbers.set(reg, numbers.size).size - 1}`;
      return [name, text.replace(/<0x\w+>/g, '').replace(/%(?!bb\.|stack\.|fixed-|subreg\.|const\.|ir)\w+/g, renumber)];
    }),
  );
}

/** Gives the number of runs that differ. With `pass`, the first RUN line of any test serves to name its target. */
export async function compareTests(
  folder: string,
  { pass, kernel = '' }: { pass?: string; kernel?: string },
): Promise<number> {
  const llc = join((await llvm()).binDir, 'llc');
  const totals = { same: 0, different: 0, 'refused by llc': 0 };
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.mir') && new RegExp(kernel).test(file),
  );
  for (const file of files.sort()) {
    const text = readFileSync(join(folder, file), 'utf8');
    for (const [name, ...flags] of runsOf(text, pass)) {
      const load = (mir: string, ...args: string[]) =>
        output(llc, [...flags, ...args, '-disable-verify', '-x=mir', '-o=-'], mir);
      const theirs = load(text, `-passes=${name}`, '-enable-misched', '-enable-post-misched');
      if (theirs instanceof Error) {
        totals['refused by llc']++;
        continue;
      }
      // Other RUN lines would supply what this one leaves open.
      const bare = text.replaceAll('RUN:', 'run:');
      const job = { file: '-', source: { file, text: bare }, options: optionsOf(name, flags) };
      const scheduled = await scheduleFile(job).then(
        ({ text }) => text as string,
        (error: Error) => error,
      );
      const differing = (reference: string | Error, mir: string | Error): string[] => {
        const own = mir instanceof Error ? undefined : orders(mir);
        // llc cannot load all that it prints.
        const wanted = orders(reference instanceof Error ? theirs : reference);
        return [...wanted].filter(([fn, order]) => own?.get(fn) !== order).map(([fn]) => fn);
      };
      // Loading spells our output as llc does.
      const ours = scheduled instanceof Error ? scheduled : load(scheduled, '-run-pass=none');
      let wrong = differing(theirs, ours);
      if (wrong.length > 0 && !(scheduled instanceof Error)) {
        // llc renames unconnected values of one register where we have no need to. This renames them on both sides.
        const [reference, own] = [theirs, scheduled].map((mir) => load(mir, '-run-pass=liveintervals'));
        wrong = differing(reference, own).filter((fn) => wrong.includes(fn));
      }
      totals[wrong.length === 0 ? 'same' : 'different']++;
      if (wrong.length > 0)
        console.log(
          `${file} ${name} ${flags.join(' ')}: ${ours instanceof Error ? firstLine(ours) : wrong.join(', ')}`,
        );
    }
  }
  console.log(
    Object.entries(totals)
      .map(([what, count]) => `${count} ${what}`)
      .join(', '),
  );
  return totals.different;
}
