import { EdgeKind } from '@ms/dag';
import { guarded } from '@ms/driver/internal/schedule/guard';
import { type MachineModel, processorNames } from '@ms/machine-model';
import { type MachineFunction, type MirModule, parseMir, printMir } from '@ms/mir';
import { recordSchedule } from '@ms/report';
import { originOf, reportData, Shown } from '@ms/report/internal';
import {
  checkSchedule,
  type Observer,
  type RegionGraph,
  type Run,
  type ScheduleOptions,
  type Stage,
  type Strategy,
  schedule,
} from '@ms/scheduler';
import { recorder, replay, search } from '@ms/search';
import { loadTarget, type Target, targetOptionsOf } from '@ms/targets';
import { archOfTriple, likelyArchitecture } from '@ms/targets/internal';
import { DEVICES } from '@ms/timing';
import { timingWarnings } from '@ms/timing/internal';
import type { About, Job, Subject } from '../protocol.js';
import { type Edits, editsOf, type Move, type Version } from '../session.js';
import { summaryFigures } from './figures.js';
import { defaultExport } from './modules.js';
import { orderAfter, surroundingsIn, type Unit } from './moves.js';
import { attemptsAt, stepOf } from './picks.js';
import { Recent } from './recent.js';
import { choose, labelOf, strategiesFor } from './strategy.js';

/** Moves by hand obey the true dependences and the author's waits, but no mutation's preferences. */
const BY_HAND = { mutations: [], ignoresWaits: false, ignoresLanes: false };

const ONE_PASS: Stage = { name: 'schedule', start: () => ({}) };

function unitOf(graph: RegionGraph): Unit {
  const { dag, exit, instrs, region } = graph;
  return {
    index: region.index,
    ids: instrs.map(({ mir }) => mir.line),
    preds: (node) => dag.preds(node).flatMap((edge) => (dag.isWeak(edge) ? [] : dag.from(edge))),
    succs: (node) => dag.succs(node).flatMap((edge) => (dag.isWeak(edge) || dag.to(edge) === exit ? [] : dag.to(edge))),
    describe(from, to) {
      const edges = dag.succs(from).filter((edge) => dag.to(edge) === to);
      const data = edges.find((edge) => dag.kind(edge) === EdgeKind.data);
      return { why: originOf(graph, data ?? edges[0]), isData: data !== undefined };
    },
  };
}

/** A function under one version. */
class Scheduling {
  /** By region, as they were before any move. */
  private readonly units = new Map<number, Unit>();
  private run: Run | undefined;
  private isMoving = false;

  constructor(
    private readonly fn: MachineFunction,
    private readonly target: Target,
    private readonly strategy: Strategy,
    private readonly options: ScheduleOptions,
    private readonly moves: readonly Move[] = [],
  ) {}

  /** The observer does not hear of the moves, so that the strategy's reasons still stand beside them. */
  schedule({ observer = {}, dryRun }: ScheduleOptions): void {
    const { strategy } = this;
    const stages = (strategy.stages ?? [ONE_PASS]).map(({ name, start }, at, all) => ({
      name,
      start: start.bind(all[at]),
    }));
    const byHand: Stage = { name: 'by hand', start: (run) => void this.move(run) };
    const spared = new Proxy(observer, {
      get: (own, key: keyof Observer) => (this.isMoving ? undefined : own[key]?.bind(own)),
    });
    const whole = { ...strategy, ignoresWaits: strategy.ignoresWaits, stages: [...stages, byHand] };
    schedule(this.fn, this.target, whole, { ...this.options, observer: spared, dryRun });
  }

  private move(run: Run): void {
    this.run = run;
    this.units.clear();
    this.isMoving = true;
    for (const region of run.regions.filter(({ index }) => this.moves.some(([unit]) => unit === index))) {
      const order = (graph: RegionGraph): number[] => {
        this.units.set(region.index, unitOf(graph));
        return orderAfter(unitOf(graph), this.moves);
      };
      run.schedule(region, { ...BY_HAND, order });
    }
    this.isMoving = false;
  }

  surroundings(line: number, index: number): ReturnType<Subject['surroundings']> {
    const { run } = this;
    if (run?.regions[index] === undefined) return 'It is outside the regions, and never moves.';
    const unit = this.units.get(index) ?? unitOf(run.graph(run.regions[index], BY_HAND));
    this.units.set(index, unit);
    const order = orderAfter(unit, this.moves);
    const lines = order.map((node) => unit.ids[node]);
    if (!lines.includes(line)) return 'It closes the region or is inside a bundle, and does not move by itself.';
    return surroundingsIn(unit, order, lines, lines.indexOf(line));
  }
}

/** What is kept of a file between requests. */
class Opened {
  readonly targets = new Recent<Promise<Target>>(4);
  readonly shown = new Recent<{ scheduling: Scheduling; shown: Shown }>(3);
  readonly attempts = new Recent<ReturnType<typeof attemptsAt>>();

  constructor(readonly module: MirModule) {}
}

const files = new Recent<Opened>();

const sizeOf = ({ blocks }: MachineFunction): number => blocks.reduce((sum, it) => sum + it.instructions.length, 0);

export async function openMir(job: Job, about: About): Promise<Subject> {
  const { name: file, text, cpu, llvm, launch, current, pinned } = job;
  about.kind = 'mir';
  const read = (): MirModule => parseMir(text, { file });
  const opened = files.get(`${file}\n${text}`, () => new Opened(read()));
  const { functions } = opened.module;
  const fn =
    functions.find(({ name }) => name === job.function) ?? functions.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
  const model = job.model === undefined ? undefined : (defaultExport(job.model, 'model.ts') as MachineModel);
  const arch = model ? undefined : (archOfTriple(fn.triple ?? '') ?? likelyArchitecture(fn));
  about.functions = functions.map(({ name }) => name);
  about.function = fn.name;
  about.processors = arch ? processorNames(arch) : [];

  // Unlike --mcpu, the choice wins over the function's attribute: otherwise it would do nothing to a compiler's MIR.
  function targetOf(one: MachineFunction): Promise<Target> {
    const options = {
      ...targetOptionsOf(one, { cpu, model }, text),
      ...(cpu && { cpu, tuneCpu: cpu }),
      ...(llvm && { llvm }),
    };
    return opened.targets.get({ ...options, model: undefined }, () => loadTarget(options));
  }
  const targets = new Map(await Promise.all(functions.map(async (one) => [one.name, await targetOf(one)] as const)));
  const contextOf = (one: MachineFunction) =>
    ({
      fn: one,
      target: targets.get(one.name) as Target,
      phase: one.properties.noVRegs ? 'post-ra' : 'pre-ra',
    }) as const;
  const { target, phase } = contextOf(fn);
  about.cpu = target.cpu;
  about.devices = target.gcn && DEVICES.filter((device) => device.cpu === target.cpu).map(({ name }) => name);
  about.strategies = strategiesFor(contextOf(fn));
  const { parts, code } = choose(current, contextOf(fn));
  about.parts = parts;
  about.code = code;

  function schedulingOf(one: MachineFunction, version: Version): Scheduling {
    const context = contextOf(one);
    const { found, moves } = editsOf(version, one.name);
    const { strategy, options } = choose(version, context);
    return typeof found === 'object'
      ? new Scheduling(one, context.target, replay(found), { ...options, settings: {}, timing: launch }, moves)
      : new Scheduling(one, context.target, strategy, { ...options, timing: launch }, moves);
  }

  const keyOf = (version: Version): unknown => [fn.name, cpu, llvm, launch, version];

  const scheduled = (version: Version) =>
    opened.shown.get(keyOf(version), () => {
      const scheduling = schedulingOf(fn, version);
      const trace = recordSchedule((options) => scheduling.schedule(options), { timing: launch, rivals: Infinity });
      if (trace === undefined) throw new Error(`'${fn.name}' is optnone, so it is not scheduled`);
      return { scheduling, shown: new Shown(trace) };
    });

  return {
    picture() {
      const [base, now] = [pinned, current].map((version) => scheduled(version).shown);
      const own = fn.attributes.get('target-cpu');
      const data = reportData([now, base], [], file, [
        ...(target.gcn ? timingWarnings(now.trace.code, launch) : []),
        ...(own && own !== target.cpu
          ? [`Its instructions and features are those of ${own}, and only its timing is that of ${target.cpu}.`]
          : []),
      ]);
      const labels = [
        'input',
        labelOf(now.trace.strategy, current, editsOf(current, fn.name)),
        `pinned: ${labelOf(base.trace.strategy, pinned, editsOf(pinned, fn.name))}`,
      ];
      const labelled = data.functions.map((one) => ({
        ...one,
        orders: one.orders.map((order, at) => ({ ...order, label: labels[at] })),
      }));
      const picksOf = (name: string): number | undefined => now.summary.picks?.[name];
      about.parts = { ...parts, heuristic: parts.heuristic.map((part) => ({ ...part, picks: picksOf(part.name) })) };
      return {
        page: { ...data, functions: labelled },
        figures: { current: summaryFigures(now.summary), pinned: summaryFigures(base.summary) },
      };
    },

    surroundings: (line, region) => scheduled(current).scheduling.surroundings(line, region),

    pick(query) {
      const observe = (observer: Observer): void => schedulingOf(fn, current).schedule({ observer, dryRun: true });
      return stepOf(
        opened.attempts.get([keyOf(current), query.region], () => attemptsAt(query.region, observe)),
        query,
      );
    },

    result() {
      const module = read();
      for (const one of module.functions) schedulingOf(one, current).schedule({});
      const printed = printMir(module);
      const after = parseMir(printed, { file: 'the result' }).functions;
      const [problem] = read().functions.flatMap((one, at) =>
        checkSchedule(one, after[at], contextOf(one).target, { aliasAnalysis: current.aliasAnalysis }),
      );
      if (problem) throw new Error(`the order is not legal: ${problem.file}:${problem.line}: ${problem.message}`);
      return target.gcn ? guarded(printed, true) : printed;
    },

    search(effort) {
      const { seed, aliasAnalysis } = current;
      let found: Edits['found'];
      const observer = recorder((recorded) => {
        found = recorded;
      });
      const options = { phase, seed, aliasAnalysis, timing: launch, settings: { effort }, trusted: true } as const;
      schedule(fn, target, search(), { ...options, observer, dryRun: true });
      const { summary } = scheduled({ aliasAnalysis, edits: [[fn.name, { found }]] }).shown;
      return { found, figures: summaryFigures(summary) };
    },
  };
}
