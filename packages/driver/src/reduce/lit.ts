// The RUN and CHECK lines that make a file of MIR a test for LLVM's lit.
import { type MachineFunction, printInstr } from '@ms/mir';
import type { TargetOptions } from '@ms/targets';
import { LLC_FLAGS, translatedValue } from '../llc-options.js';
import type { Options } from '../options.js';
import { warn } from '../warnings.js';
import { REGISTER } from './excerpt.js';

/** Those that `llc -misched=` takes. */
const LLVMS = /^(converge|ilpm(ax|in)|si|gcn-(max|iterative)-.*)$/;
const DEFAULTS = ['default', 'gcn-post-ra'];

/** One strategy, and the function as that has scheduled it. */
export interface Expected {
  readonly options: Options;
  readonly fn: MachineFunction;
}

/** `isWhole` says that with these flags llc has all of the strategy. */
function flagsOf(
  { strategy = 'default', set = [], direction, mutation = [], model, aliasAnalysis }: Options,
  phase: string,
) {
  const name = typeof strategy === 'string' ? strategy : '';
  const settings = set.map((setting) => setting.split('=')).map(([key, value = '']) => [LLC_FLAGS.get(key), value]);
  const flags = [
    ...(LLVMS.test(name) ? [`-misched=${name}`] : []),
    ...(name === 'si' ? ['-mattr=+si-scheduler'] : []),
    ...(direction ? [`-misched-${phase}-direction=${direction}`] : []),
    ...settings.flatMap(([flag, value = '']) => (flag ? `-${flag}=${translatedValue(flag, value)}` : [])),
  ];
  const isPlain = mutation.length === 0 && !model && aliasAnalysis !== false && settings.every(([flag]) => flag);
  return { flags, isWhole: isPlain && (LLVMS.test(name) || DEFAULTS.includes(name)) };
}

/** Implicit operands count only on a KILL. Each result gets a variable of its own, since llc gives unconnected values new registers. */
function patternsOf({ blocks }: MachineFunction): string[][] {
  const variables = new Map<string, string>();
  let count = 0;
  const patternOf = (line: string): string => {
    const [text] = line.trim().split(/(?<!^KILL.*),? implicit\b| :: |,? debug-location /);
    const results = text.split('"')[0].indexOf(' = ');
    const fresh = new Map<string, string>();
    const pattern = text.replace(REGISTER, (found, name: string | undefined, subReg = '', at = 0) => {
      if (name === undefined) return found;
      const isResult = at < results || /\bdef [a-z -]*$/.test(text.slice(0, at));
      const known = isResult ? undefined : variables.get(name);
      if (known) return `[[${known}]]${subReg}`;
      fresh.set(name, `V${count++}`);
      return `[[${fresh.get(name)}:%[0-9]+]]${at < results ? found.slice(name.length + 1) : subReg}`;
    });
    for (const entry of fresh) variables.set(...entry);
    return pattern;
  };
  return blocks.map(({ instructions }) =>
    instructions.flatMap((instr) => printInstr(instr).split('\n').map(patternOf)),
  );
}

/** `sides` are the strategy and, if it is to be checked too, the one that it is against. */
export function litLines(sides: readonly Expected[], target: TargetOptions, isPostRa: boolean): string {
  const runs = sides.map((side) => ({ ...side, ...flagsOf(side.options, isPostRa ? 'postra' : 'prera') }));
  const [ours, theirs] = runs;
  const foreign = runs.find(({ isWhole }) => !isWhole);
  if (foreign) warn('llc lacks the strategy whose order the test expects, so it passes only once LLVM has your change');
  const checked = foreign || !theirs || theirs.flags.join() === ours.flags.join() ? [foreign ?? ours] : runs;
  const { triple, cpu, features } = target;
  const hasFeatures = features && !ours.fn.attributes.has('target-features');
  const common = [
    `llc -mtriple=${triple} -mcpu=${cpu}${hasFeatures ? ` -mattr=${features}` : ''}`,
    isPostRa ? '-passes=postmisched -enable-post-misched' : '-passes=machine-scheduler',
  ];
  const prefixes = checked.length > 1 ? ['NEW', 'OLD'] : ['CHECK'];
  const commands = checked.map(({ flags }, at) => {
    const check = prefixes.length > 1 ? `FileCheck --check-prefix=${prefixes[at]}` : 'FileCheck';
    return `RUN: ${[...common, ...flags].join(' ')} -verify-machineinstrs -o - %s | ${check} %s`;
  });
  const checks = checked.map(({ fn }, at) => [
    `${prefixes[at]}-LABEL: body:`,
    ...patternsOf(fn).flatMap((lines) => lines.map((line, i) => `${prefixes[at]}${i > 0 ? '-NEXT' : ''}: ${line}`)),
  ]);
  return [commands, ...checks].map((lines) => `${lines.map((line) => `# ${line}\n`).join('')}\n`).join('');
}
