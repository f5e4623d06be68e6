import type { FinalCompile } from '@ms/driver/internal/compile/beside';
import { checkDestinations } from '@ms/driver/internal/destinations';
import { openCode } from '@ms/driver/internal/input/code';
import { checkHeap } from '@ms/driver/internal/input/heap';
import { selectFunctions } from '@ms/driver/internal/input/mir';
import type { Request } from '@ms/driver/internal/input/request';
import type { Options } from '@ms/driver/internal/options';
import { moduleFiles } from '@ms/driver/internal/plugins/files';
import { loadScheduler } from '@ms/driver/internal/schedule/scheduler';
import type { MachineFunction } from '@ms/mir';
import { explainInstructions, type InstructionQuery, regionDot, type Summary, summarize, type Trace } from '@ms/report';
import {
  type FinalFigures,
  formatInstruction,
  formatOrder,
  formatPicks,
  formatSummary,
  listPicks,
  type Topic,
} from '@ms/report/internal';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError, UsageError } from '../errors.js';
import { traceOf } from '../explain/traces.js';
import { splitAtDashes } from '../llc-flags.js';
import { addSchedulingOptions, integerFrom } from '../options.js';
import { formatJson, writeOutput } from '../output.js';
import { addTimingOptions } from '../timing-options.js';

interface ExplainFlags extends Options, Partial<Record<Topic, boolean>> {
  readonly function?: string;
  readonly region?: number;
  readonly line?: number;
  readonly register?: string;
  readonly order?: boolean;
  readonly trace?: boolean;
  readonly graph?: 'dot' | 'svg';
  readonly final: boolean;
  readonly json?: boolean;
  readonly output?: string;
}

/** One function's answer, in both forms. */
interface Answer {
  readonly data: object;
  text(): string;
}

const TOPICS: Readonly<Record<Topic, string>> = {
  occupancy: "the limits on waves, or a CPU's pressure sets, and every value that is live at the peak",
  causes: 'the attributes, budgets and caps that bore on the order',
  stages: 'what each stage did to each region',
  cycles: "each loop's clocks, and the stalls, resources and critical path of each region",
  moves: 'the interleave and the longest moves of each region',
  hints: 'what each scheduling hint asked for, what it got, and what stopped it',
};

const MORE =
  'For more: --line N, --occupancy, --causes, --stages, --cycles, --moves, --hints, --order, --trace, or ms report.\n';

/** Beyond this, Graphviz takes minutes and the picture can't be read. */
const MAX_SVG_EDGES = 1500;

function registerName(text: string): string {
  if (/^[%$][\w.]+$/.test(text)) return text;
  if (/^[vas]\d+$/.test(text)) return `$${text[0]}gpr${text.slice(1)}`;
  if (/^\w+$/.test(text)) return /^\d/.test(text) ? `%${text}` : `$${text}`;
  throw new InvalidArgumentError('Expected a register, such as %5 or vgpr0.');
}

function summaryOf(trace: Trace, region: number | undefined): Summary {
  const summary = summarize(trace);
  if (region === undefined) return summary;
  const regions = summary.regions.filter(({ index }) => index === region);
  const hints = summary.hints.filter((hint) => hint.region === region);
  const causes = summary.causes.filter((cause) => cause.regions?.includes(region) ?? true);
  if (regions.length > 0) return { ...summary, regions, hints, causes };
  const known = summary.regions.length > 0 ? `0 to ${summary.regions.length - 1}` : 'none';
  throw new InputError(`'${summary.name}' has no region ${region}; it has ${known}`);
}

async function drawGraph(trace: Trace, { region, graph }: ExplainFlags): Promise<string> {
  const { name, regions } = summaryOf(trace, region);
  if (regions.length === 0) throw new InputError(`'${name}' has no region to draw`);
  const dot = regionDot(trace, regions[0].index);
  if (graph === 'dot') return dot;
  const edges = dot.match(/^ {2}n\d+ -> /gm)?.length ?? 0;
  if (edges > MAX_SVG_EDGES) {
    throw new InputError(
      `region ${regions[0].index} has ${edges} edges, too many to draw; use --graph dot or ms report`,
    );
  }
  const { Graphviz } = await import('@hpcc-js/wasm-graphviz');
  return (await Graphviz.load()).dot(dot);
}

function instructionAnswers(traces: readonly Trace[], query: InstructionQuery, file: string): Answer[] {
  const answers = traces.flatMap((trace) => {
    const { name } = trace.code.fn;
    const instructions = explainInstructions(trace, query);
    const heading = traces.length > 1 ? `In ${JSON.stringify(name)}:\n` : '';
    const text = (): string => heading + instructions.map(formatInstruction).join('\n');
    return instructions.length > 0 ? { data: { name, instructions }, text } : [];
  });
  if (answers.length > 0) return answers;
  const problem =
    'line' in query
      ? `:${query.line}: no instruction to explain is on this line`
      : `: nothing writes ${query.register}`;
  throw new InputError(`${file}${problem}; --order lists the instructions with their lines`);
}

/** What a function ends with in each compile, llc's first. */
function finalFigures(compiles: readonly FinalCompile[], name: string): FinalFigures[] | undefined {
  const figures = compiles.toReversed().flatMap(({ scheduler, functions }) =>
    functions
      .filter((fn) => fn.name === name)
      .map(({ waves, vgprs, sgprs, spills, residentWaves, clocks }) => ({
        scheduler,
        waves,
        vgprs,
        sgprs,
        spills,
        residentWaves,
        clocks,
      })),
  );
  return figures.length > 0 ? figures : undefined;
}

async function summaryAnswers(traces: readonly Trace[], flags: ExplainFlags & Request): Promise<Answer[]> {
  const topics = (Object.keys(TOPICS) as Topic[]).filter((topic) => flags[topic]);
  const isShort = topics.length === 0 && !flags.order && !flags.trace;
  const isFinal = flags.final && flags.ir && (isShort || flags.occupancy || flags.json);
  const compiles = isFinal
    ? await (await import('@ms/driver/internal/compile/beside')).finalCompiles(flags, traces)
    : [];
  return traces.map((trace) => {
    const summary = summaryOf(trace, flags.region);
    const final = finalFigures(compiles, summary.name);
    const regions = summary.regions.toSorted((a, b) => a.line - b.line).map(({ index }) => index);
    const picks = flags.trace ? regions.flatMap((region) => listPicks(trace, region)) : undefined;
    const text = (): string =>
      [
        formatSummary(summary, { topics: isShort ? undefined : topics, final }),
        ...(flags.order ? regions.map((region) => formatOrder(trace, region)) : []),
        ...(picks?.map(formatPicks) ?? []),
        ...(isShort && trace === traces.at(-1) ? [MORE] : []),
      ].join('\n');
    const byScheduler = final && Object.fromEntries(final.map(({ scheduler, ...figures }) => [scheduler, figures]));
    return { data: { file: flags.file, ...summary, final: byScheduler, trace: picks }, text };
  });
}

/** A line is in the last function that starts before it. */
function functionsFor(functions: readonly MachineFunction[], flags: ExplainFlags): readonly MachineFunction[] {
  const { line, graph, region } = flags;
  if (line !== undefined) return functions.filter((fn) => fn.line <= line).slice(-1);
  if (functions.length === 1 || (graph === undefined && region === undefined)) return functions;
  throw new UsageError(`choose a --function: ${functions.map(({ name }) => name).join(', ')}`);
}

async function explain(path: string, llcFlags: string[], given: ExplainFlags): Promise<void> {
  if (splitAtDashes([path, ...llcFlags])[0].length > 1) throw new UsageError('give one file');
  checkDestinations([path, ...(await moduleFiles(given))], [given.output]);
  const { request: flags, module } = await openCode(path, { ...given, llcFlags });
  const run = await loadScheduler(flags);
  const functions = selectFunctions(module, flags.function);
  const traces: Trace[] = [];
  const explained = functionsFor(functions, flags);
  checkHeap('explain', explained);
  for (const fn of explained) {
    const trace = await traceOf(fn, run, flags, { allPicks: flags.trace });
    if (trace) traces.push(trace);
  }
  const { line, register, output } = flags;
  const query = line !== undefined ? { line } : register !== undefined ? { register } : undefined;
  if (traces.length === 0 && query === undefined) throw new InputError(`${functions[0].file}: nothing is scheduled`);
  if (flags.graph) return writeOutput(output, await drawGraph(traces[0], flags));
  const answers = query ? instructionAnswers(traces, query, functions[0].file) : await summaryAnswers(traces, flags);
  await writeOutput(
    output,
    flags.json
      ? formatJson({ version: 1, functions: answers.map(({ data }) => data) })
      : answers.map((answer) => answer.text()).join('\n'),
  );
}

export function define(command: Command): void {
  const details = [...Object.keys(TOPICS), 'order', 'trace'];
  command
    .argument('<file>', 'MIR or GPU assembly, or IR or source code if LLVM is installed; - for standard input')
    .argument('[flags...]', 'after --, flags for the compiler')
    .option('--function <name>', 'only this function')
    .option('--region <n>', 'only this region', integerFrom(0))
    .addOption(
      new Option('--line <n>', 'why the instruction on this line of the input is where it is')
        .argParser(integerFrom(1))
        .conflicts([...details, 'region', 'register', 'graph']),
    )
    .addOption(
      new Option('--register <name>', 'the same for each instruction that writes a register, such as %5 or vgpr0')
        .argParser(registerName)
        .conflicts([...details, 'region', 'graph']),
    );
  for (const [topic, description] of Object.entries(TOPICS)) command.option(`--${topic}`, description);
  command
    .addOption(new Option('--order', 'the new order, with lines and cycles').conflicts('json'))
    .option('--trace', 'every pick of every stage')
    .addOption(
      new Option('--graph <format>', 'draw the graph of --region, or of the costliest')
        .choices(['dot', 'svg'])
        .conflicts([...details, 'json']),
    )
    .option('--no-final', 'do not compile IR to the end for its final figures')
    .option('--json', 'write JSON')
    .option('-o, --output <file>', 'write here (default: standard output)');
  addTimingOptions(addSchedulingOptions(command)).action(explain);
}
