import { guarded } from '@ms/driver/internal/schedule/guard';
import { type MachineModel, processorNames } from '@ms/machine-model';
import { type MachineFunction, type MirModule, parseMir, printMir } from '@ms/mir';
import { isEntry, reportData, type Shown } from '@ms/report/internal';
import { checkSchedule, type Observer, schedule } from '@ms/scheduler';
import { recorder, replay, search } from '@ms/search';
import { loadTarget, type Target, targetOptionsOf } from '@ms/targets';
import { AliasOracle, archOfTriple, likelyArchitecture } from '@ms/targets/internal';
import { DEVICES } from '@ms/timing';
import { timingWarnings } from '@ms/timing/internal';
import type { About, Job, Subject } from '../protocol.js';
import { type Edits, editsOf, type Version } from '../session.js';
import { summaryFigures } from './figures.js';
import { defaultExport, withoutFlags } from './modules.js';
import { attemptsAt, stepOf } from './picks.js';
import { Recent } from './recent.js';
import { type Plan, Scheduling, scheduleWithMoves } from './scheduling.js';
import { choose, labelOf, strategiesFor } from './strategy.js';

/** What is kept of a file between requests. */
class Opened {
  readonly targets = new Recent<Promise<Target>>(4);
  readonly schedulings = new Recent<Scheduling>(3);
  readonly baselines = new Recent<Shown>();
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
    functions.find(({ name }) => name === job.function) ??
    functions.toSorted((a, b) => Number(isEntry(b)) - Number(isEntry(a)) || sizeOf(b) - sizeOf(a))[0];
  const model = job.model === undefined ? undefined : (defaultExport(job.model, 'model.ts') as MachineModel);
  const arch = model ? undefined : (archOfTriple(fn.triple ?? '') ?? likelyArchitecture(fn));
  about.functions = functions.map(({ name }) => name);
  about.function = fn.name;
  AliasOracle.remember(fn);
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

  function planOf(one: MachineFunction, version: Version): Plan {
    const context = contextOf(one);
    const { found } = editsOf(version, one.name);
    const { strategy, options } = choose(version, context);
    return typeof found === 'object'
      ? { ...context, strategy: replay(found), options: { ...options, settings: {}, timing: launch } }
      : { ...context, strategy, options: { ...options, timing: launch } };
  }

  const movesOf = (version: Version, { name } = fn) => editsOf(version, name).moves ?? [];

  /** All but the moves. */
  const keyOf = (version: Version): unknown => [
    fn.name,
    cpu,
    llvm,
    launch,
    { ...version, edits: editsOf(version, fn.name).found },
  ];

  const scheduled = (version: Version, like?: Shown): Scheduling =>
    opened.schedulings.get(keyOf(version), () => new Scheduling(planOf(fn, version), like));

  /** Its views are made while the moves are in place. */
  const baseline = (): Shown =>
    opened.baselines.get([keyOf(pinned), movesOf(pinned)], () =>
      scheduled(pinned).withMoves(movesOf(pinned), (shown) => {
        reportData([shown], [], file);
        return shown;
      }),
    );

  return {
    picture() {
      const base = baseline();
      const own = fn.attributes.get('target-cpu');
      const warnings = [
        ...(target.gcn ? timingWarnings(base.trace.code, launch).map(withoutFlags) : []),
        ...(own && own !== target.cpu
          ? [`Its instructions and features are those of ${own}, and only its timing is that of ${target.cpu}.`]
          : []),
      ];
      const [now, data] = scheduled(current, base).withMoves(
        movesOf(current),
        (shown) => [shown, reportData([shown, base], [], file, warnings)] as const,
      );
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

    surroundings: (line, region) => scheduled(current).surroundings(movesOf(current), line, region),

    pick(query) {
      const { strategy, options } = planOf(fn, current);
      const observe = (observer: Observer): unknown =>
        schedule(fn, target, strategy, { ...options, observer, dryRun: true });
      return stepOf(
        opened.attempts.get([keyOf(current), query.region], () => attemptsAt(query.region, observe)),
        query,
      );
    },

    result() {
      const module = read();
      for (const one of module.functions) scheduleWithMoves(planOf(one, current), movesOf(current, one));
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
