import { checkTarget } from '@ms/driver/internal/input/target';
import type { Options } from '@ms/driver/internal/options';
import { readModel } from '@ms/driver/internal/plugins/model';
import { namedTables } from '@ms/driver/internal/tables/choose';
import { type Arch, loadProcessor, type Processor } from '@ms/machine-model';
import { architectureOf, architectures, type InstrDesc, loadWriteNames } from '@ms/machine-model/internal';
import { archOfTriple } from '@ms/targets/internal';
import { type Command, Option } from 'commander';
import { InputError, UsageError } from '../errors.js';
import { type Opcode, opcodeOf, type Pipeline, pipelineOf } from '../model/facts.js';
import { compareOpcode, describeOpcode, describePipeline } from '../model/text.js';
import { listUntimed } from '../model/untimed.js';
import { collect } from '../options.js';
import { formatJson, writeOutput } from '../output.js';

interface ModelFlags extends Options {
  readonly against?: readonly string[];
  readonly untimed?: readonly string[];
  readonly json?: boolean;
}

const MAX_SUGGESTIONS = 12;

function findOpcode({ instructions, cpu }: Processor, name: string): InstrDesc {
  const desc = instructions.get(name);
  if (desc) return desc;
  const similar = instructions
    .names()
    .filter((opcode) => opcode.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_SUGGESTIONS);
  const remedy = similar.length > 0 ? `similar ones are ${similar.join(', ')}` : 'spell it as MIR does';
  throw new InputError(`${cpu} has no opcode '${name}'; ${remedy}`);
}

/** One processor's part of the answer. */
interface Side extends Pipeline {
  readonly opcodes: readonly Opcode[];
}

async function sideOf(names: readonly string[], flags: Options, known?: Arch): Promise<[Side, Arch | undefined]> {
  const { mcpu: cpu, mattr: features, mtriple } = flags;
  checkTarget(flags, () => known);
  const arch = known ?? archOfTriple(mtriple ?? '') ?? architectureOf(cpu ?? '');
  if (mtriple !== undefined && archOfTriple(mtriple) === undefined) {
    throw new UsageError(`unsupported triple '${mtriple}'; use one that starts with ${architectures.join(', ')}`);
  }
  const named = await namedTables(arch, cpu);
  const options = { arch, ...named, cpu, tuneCpu: flags.mtune, features, model: await readModel(flags.model) };
  const processor = await loadProcessor(options).catch((error: Error) => {
    throw new InputError(`${flags.model ?? cpu}: ${error.message}`, { cause: error });
  });
  const loaded = architectures.find((it) => it === processor.arch);
  const writeNames = loaded ? await loadWriteNames(loaded, named?.tables) : [];
  const opcodes = names.map((name) => opcodeOf(processor, findOpcode(processor, name), writeNames));
  return [{ ...pipelineOf(processor), opcodes }, loaded];
}

function describe(sides: readonly Side[]): string[] {
  const [{ opcodes }] = sides;
  if (opcodes.length === 0) return sides.map(describePipeline);
  if (sides.length === 1) return opcodes.map(describeOpcode);
  return opcodes.map((_, at) => compareOpcode(sides.map(({ name, opcodes }) => ({ name, opcode: opcodes[at] }))));
}

async function show(names: string[], flags: ModelFlags): Promise<void> {
  if (flags.untimed) return listUntimed([...names, ...flags.untimed], flags);
  if (flags.mcpu === undefined && flags.model === undefined) throw new UsageError('give --mcpu, --model or both');
  const [mcpu, ...others] = flags.mcpu?.split(',') ?? [];
  const [first, arch] = await sideOf(names, { ...flags, mcpu });
  const against: Side[] = [];
  for (const other of [...others, ...(flags.against ?? [])]) {
    against.push((await sideOf(names, { mcpu: other, mattr: flags.mattr }, arch))[0]);
  }
  if (flags.json) return writeOutput('-', formatJson({ version: 1, ...first, ...(against.length > 0 && { against }) }));
  return writeOutput('-', describe([first, ...against]).join('\n'));
}

export function define(command: Command): void {
  const join = (value: string, earlier?: string): string => (earlier ? `${earlier},${value}` : value);
  command
    .argument('[opcode...]', 'opcodes to show the timing of, as MIR spells them; without any, the pipeline is shown')
    .option('--mcpu <processor>', 'processor, such as gfx90a or native; any further one is as for --against', join)
    .option('--mtriple <triple>', 'target triple, for a processor such as generic that several have')
    .option('--mattr <features>', 'features, such as +wavefrontsize64')
    .option('--model <module>', 'a machine model of your own: a .ts or .mjs file, or a package')
    .option('--against <processor>', "show this processor's built-in timing beside it (repeatable)", collect)
    .addOption(
      new Option('--untimed <file...>', 'list the opcodes of MIR or IR that have no timing').conflicts('against'),
    )
    .option('--mtune <processor>', 'the CPU whose timing applies (default: the same)')
    .option('--post-ra', 'with --untimed, lower IR past register allocation')
    .option('--json', 'write JSON')
    .action(show);
}
