import { type Assembly, checkAssembly, proveAssembly, readAssembly, repairAssembly } from '@ms/assembly';
import { nameOf, overlap } from '@ms/assembly/internal';
import { processorNames } from '@ms/machine-model';
import { type FinalBuild, reportData } from '@ms/report/internal';
import { scheduleAssembly, tuneAssembly } from '@ms/search';
import { type Body, Draft, graphOf, obstacleIn } from '@ms/search/internal';
import { loadTarget } from '@ms/targets';
import { DEVICES, timeAssembly } from '@ms/timing';
import type { About, Figure, Job, Subject } from '../protocol.js';
import { editsOf, type Version } from '../session.js';
import { timingFigures } from './figures.js';
import { withoutFlags } from './modules.js';
import { orderAfter, surroundingsIn, type Unit } from './moves.js';
import { Recent } from './recent.js';
import { choose, labelOf, strategiesFor } from './strategy.js';

function unitOf(body: Body): Unit {
  const { items, block } = body;
  const graph = graphOf(items, body);
  return {
    index: block,
    ids: items.map(({ instruction }) => instruction.statement.line),
    preds: (node) => [...graph.keys()].filter((other) => graph[other].has(node)),
    succs: (node) => [...graph[node].keys()],
    describe(from, to) {
      const [earlier, later] = [items[from], items[to]];
      const shared = (own: typeof earlier.reads, other: typeof earlier.reads): string | undefined =>
        own.filter((span) => other.some((each) => overlap(span, each))).map(nameOf)[0];
      const [read, reused] = [
        shared(earlier.instruction.results, later.reads),
        shared([...earlier.reads, ...earlier.instruction.results], later.instruction.results),
      ];
      if (graph[from].get(to) === 'result') return { why: `data edge on ${read}`, isData: true };
      if (graph[from].get(to) === 'ended') return { why: 'a wait between them ends the earlier access', isData: false };
      if (reused) return { why: `the later one overwrites ${reused}`, isData: false };
      const isFixed = [earlier, later].some(
        ({ effects, instruction }) => effects.role === 'fixed' || instruction.opcode.name === 's_setprio',
      );
      return {
        why: isFixed ? 'nothing crosses a branch or s_setprio' : 'accesses and barriers that must keep their order',
        isData: false,
      };
    },
  };
}

/** A function's text before any move. */
class Start {
  readonly draft: Draft;
  private readonly units = new Map<number, Unit>();

  constructor(
    readonly text: string,
    reading: ConstructorParameters<typeof Draft>[1],
  ) {
    this.draft = new Draft(text, reading);
  }

  /** Undefined for a block that must stay as it is. */
  unit(block: number): { body: Body; unit: Unit } | undefined {
    const body = block in this.draft.subject.fn.blocks && !obstacleIn(this.draft) ? this.draft.body(block) : undefined;
    if (body === undefined) return undefined;
    if (!this.units.has(block)) this.units.set(block, unitOf(body));
    return { body, unit: this.units.get(block) as Unit };
  }
}

interface Written {
  readonly text: string;
  readonly assembly: Assembly;
  readonly build: Omit<FinalBuild, 'label'>;
  readonly figures: readonly Figure[];
  problems?: [line: number, message: string][];
}

class Opened {
  readonly scheduled = new Recent<Promise<{ text: string; name: string }>>(3);
  readonly starts = new Recent<Start>(3);
  readonly written = new Recent<Written>(4);

  constructor(readonly whole: Assembly) {}
}

const files = new Recent<Opened>();

const sizeOf = ({ blocks }: Assembly['functions'][number]): number =>
  blocks.reduce((sum, { statements }) => sum + statements.length, 0);

export async function openAssembly(job: Job, about: About): Promise<Subject> {
  const { name: file, text: given, cpu, launch, current, pinned } = job;
  about.kind = 'assembly';
  about.processors = processorNames('amdgcn');
  const opened = files.get(`${file} ${cpu}\n${given}`, () => new Opened(readAssembly(given, { file, cpu })));
  const { functions } = opened.whole;
  const { name } =
    functions.find((fn) => fn.name === job.function) ??
    functions.toSorted((a, b) => Number(b.isKernel) - Number(a.isKernel) || sizeOf(b) - sizeOf(a))[0];
  const reading = { file, cpu, function: name };
  about.functions = functions.map((fn) => fn.name);
  about.function = name;
  about.cpu = opened.whole.cpu;
  about.devices = DEVICES.filter((device) => device.cpu === about.cpu).map((device) => device.name);

  const ordered = new Map<Version, { text: string; name: string }>();
  if (functions[0].subtarget.hasUnifiedRegisterFile) {
    const context = {
      target: await loadTarget({ triple: 'amdgcn-amd-amdhsa', cpu: about.cpu }),
      phase: 'post-ra',
    } as const;
    about.strategies = strategiesFor(context);
    const { parts, code } = choose(current, context);
    about.parts = current.strategy === undefined ? undefined : parts;
    about.code = code;
    for (const version of [current, pinned].filter(({ strategy }) => strategy !== undefined)) {
      const order = async (): Promise<{ text: string; name: string }> => {
        const { strategy, options } = choose(version, context);
        const strategyOf = (own: Parameters<typeof choose>[1]) => choose(version, own).strategy;
        return {
          text: await scheduleAssembly(given, strategyOf, { ...reading, ...options, timing: launch }),
          name: strategy.name,
        };
      };
      ordered.set(version, await opened.scheduled.get([name, launch, { ...version, edits: undefined }], order));
    }
  }

  function startOf(version: Version): Start {
    const { found } = editsOf(version, name);
    const text = typeof found === 'string' ? found : (ordered.get(version)?.text ?? given);
    return opened.starts.get(`${name}\n${text}`, () => new Start(repairAssembly(text, reading).text, reading));
  }

  function textOf(version: Version): string {
    const start = startOf(version);
    const { moves = [] } = editsOf(version, name);
    const orders = [...new Set(moves.map(([block]) => block))].flatMap((block) => {
      const { body, unit } = start.unit(block) ?? {};
      return body && unit ? [[body, orderAfter(unit, moves).map((node) => body.items[node])] as const] : [];
    });
    return orders.length > 0 ? start.draft.write(new Map(orders)) : start.text;
  }

  /** What was given is checked by itself, and anything else is proved against it. */
  function problemsIn(text: string, assembly: Assembly): [number, string][] {
    const { problems = [], unjudged = [] } = text === given ? checkAssembly(assembly, reading) : {};
    const differences =
      text === given
        ? [...problems, ...unjudged].map(({ line, message }) => ({ after: line, message }))
        : proveAssembly({ ...reading, text: given }, { ...reading, file: 'the result', text }).differences;
    return differences.map(({ after = assembly.functions[0].blocks[0].line, message }) => [after, message]);
  }

  /** Without a version, the text as it was given. */
  const written = (version?: Version): Written =>
    opened.written.get([name, launch, version], () => {
      const text = version ? textOf(version) : given;
      if (version && text === given) return written();
      const assembly = readAssembly(text, reading);
      const timing = timeAssembly(assembly, { ...launch, file, timeline: true, isSafe: true });
      const { vgprs } = assembly.functions[0].resources;
      const build = {
        assembly: assembly.functions,
        timing: { ...timing, warnings: timing.warnings.map(withoutFlags) },
      };
      return {
        text,
        assembly,
        build,
        figures: timingFigures(timing.functions[0], Number(assembly.functions[0].metadata?.['.vgpr_count'] ?? vgprs)),
      };
    });

  function checked(one: Written): Written {
    one.problems ??= problemsIn(one.text, one.assembly);
    return one;
  }

  /** A block's instructions in the current order, with the lines that they have among its new waits. */
  function placed(block: number): { unit: Unit; order: number[]; lines: number[] } | undefined {
    const { body, unit } = startOf(current).unit(block) ?? {};
    if (!body || !unit) return undefined;
    const order = orderAfter(unit, editsOf(current, name).moves ?? []);
    const lines: number[] = [];
    for (const { mnemonic, line } of written(current).assembly.functions[0].blocks[block].statements)
      if (mnemonic === body.items[order[lines.length]]?.instruction.statement.mnemonic) lines.push(line);
    return { unit, order, lines };
  }

  return {
    picture(proves) {
      const isAsWritten = pinned.strategy === undefined && !pinned.edits?.length;
      const [now, base] = [written(current), checked(written(isAsWritten ? undefined : pinned))];
      if (proves) checked(now);
      const startName = startOf({}).text === given ? 'as written' : 'repaired';
      const builds = [
        {
          ...now.build,
          problems: now.problems,
          label: labelOf(ordered.get(current)?.name ?? startName, current, editsOf(current, name)),
        },
        {
          ...base.build,
          problems: base.problems,
          label: `pinned: ${labelOf(ordered.get(pinned)?.name ?? 'as written', pinned, editsOf(pinned, name))}`,
        },
      ];
      const [block, id] = editsOf(current, name).moves?.at(-1) ?? [];
      const last = block === undefined ? undefined : placed(block);
      return {
        page: reportData([], builds, file),
        figures: { current: now.figures, pinned: base.figures },
        isUnproved: now.problems === undefined,
        followed: last?.lines[last.order.indexOf(last.unit.ids.indexOf(id ?? 0))],
      };
    },

    surroundings(line) {
      const obstacle = obstacleIn(startOf(current).draft);
      if (obstacle) return `Nothing can move, since ${obstacle}.`;
      const { blocks } = written(current).assembly.functions[0];
      const block = blocks.findIndex(({ statements }) => statements.some((statement) => statement.line === line));
      if (block < 0) return 'A label does not move.';
      const { unit, order, lines } = placed(block) ?? {};
      if (!unit || !order || !lines)
        return 'Its block is very short or long, or holds something that nothing may cross.';
      if (!lines.includes(line)) return 'Waits and wait states do not move: they follow from the order.';
      return surroundingsIn(unit, order, lines, lines.indexOf(line));
    },

    pick: () => ({ attempts: [], attempt: 0, steps: 0, step: 0 }),

    result() {
      const { text, problems = [] } = checked(written(current));
      const [[line, message] = []] = text === given ? [] : problems;
      if (message) throw new Error(`the result is not proved to do what ${file} does: line ${line}: ${message}`);
      // No assembler takes a byte order mark.
      return text.replace(/^\uFEFF/, '');
    },

    search(effort) {
      const { text, functions: tuned } = tuneAssembly(given, { ...launch, ...reading, effort, seed: current.seed });
      const obstacle = obstacleIn(startOf({}).draft) && tuned[0].kept;
      if (obstacle) throw new Error(`there is nothing to search, since ${obstacle}`);
      return { found: text, figures: written({ edits: [[name, { found: text }]] }).figures };
    },
  };
}
