import { type Phase, type Region, type RegionGraph, type Run, type Strategy, schedule } from '@ms/scheduler';
import { builtinStrategy } from '@ms/strategies';
import { loopDepths, loopWeight } from '@ms/timing';
import { LINES } from '../constants.js';
import { cpuFiles } from '../cpu/files.js';
import { cpuRegion, refine } from '../cpu/refine.js';
import { Random } from '../random.js';
import { ordersOf } from '../region/build-problem.js';
import { Profile } from '../region/profile.js';
import { Sequence } from '../region/sequence.js';
import { gcnFiles } from '../region/values.js';
import { walk } from '../region/walk.js';
import { applyRecorded, type RecordedSchedule, recorder } from '../saved/record.js';
import type { Change, Profile as Tuning } from './profile.js';
import { postRaSearch } from './proposer.js';
import type { Recipe, Step } from './recipe.js';

function startFrom(run: Run, from: string): void {
  const { phase, timing } = run;
  const { fn, target, usesAliasAnalysis: aliasAnalysis } = run.code;
  const observer = recorder((recorded) => applyRecorded(run, recorded));
  schedule(fn, target, builtinStrategy(from, { fn, target, phase }), {
    phase,
    timing,
    aliasAnalysis,
    observer,
    dryRun: true,
  });
}

/** Each instruction is as likely as it is taken to run. */
function drawRegion({ code, regions }: Run, random: Random): Region | undefined {
  const depths = loopDepths(code);
  const weights = regions.map(({ block, instrs }) => loopWeight(depths[block.index]) * Math.max(0, instrs.length - 1));
  return regions[random.weighted(weights)];
}

/** Moves that would need more registers than there are, or on a GPU than the region has now, are hopeless. */
function movedBlindly(run: Run, graph: RegionGraph, random: Random): Int32Array {
  const files = run.code.gcn ? undefined : cpuFiles(run.code);
  const orders = ordersOf(run, graph, files ?? gcnFiles(run.code));
  const sequence = new Sequence(orders);
  const profile = new Profile(orders, sequence.order);
  sequence.load(Int32Array.from(graph.instrs.keys()));
  profile.reset(0);
  profile.reset(files?.capLess(0) ?? profile.peak());
  const wanted = Number(run.settings.moves);
  let made = 0;
  walk(sequence, profile, LINES.draws * wanted, {
    drawWork: 1,
    positionWork: 0,
    isDone: () => made >= wanted,
    move: () => sequence.moveAtRandom(random.below(orders.size), random.below(2) * 2 - 1, random),
    keeps: () => profile.excessChange <= 0 && ++made > 0,
  });
  return sequence.order;
}

/** No model knows the allocator or the core well, so each variation believes another. */
function movedByModel(run: Run, graph: RegionGraph, random: Random): Int32Array {
  const oneOf = (...values: number[]): number => values[random.below(values.length)];
  const files = cpuFiles(run.code);
  const tries = Number(run.settings.tries);
  const how = {
    tries,
    span: tries >= LINES.leap ? Infinity : oneOf(16, 48, 48, 150, Infinity),
    cyclePrice: oneOf(0.1, 0.5, 1.5, 1.5),
    excessPrice: oneOf(0.01, 0.1, 0.1),
    heat: oneOf(0, 0.3),
  };
  const region = cpuRegion(run, graph, files, files.capLess(oneOf(-1, 0, 1, 2)));
  return refine(region, Int32Array.from(graph.instrs.keys()), how, random);
}

/** The strategy that repeats a schedule, or that of a built-in strategy, and makes a few random moves in one region. */
export function vary(from: RecordedSchedule | string): Strategy {
  const start = (run: Run): undefined => {
    if (typeof from === 'string') startFrom(run, from);
    else applyRecorded(run, from);
    const random = new Random(run.seed);
    const region = drawRegion(run, random);
    const { moves, tries } = run.settings;
    if (region === undefined || !(moves || tries)) return;
    const graph = run.graph(region, { mutations: [] });
    const order = (tries && !run.code.gcn ? movedByModel : movedBlindly)(run, graph, random);
    run.schedule(region, {
      mutations: [],
      order: (current) => order.map((node) => current.nodeOf(graph.instrs[node])),
    });
  };
  const options = {
    moves: { description: 'how many moves to make', default: 1, min: 0 },
    tries: {
      description: 'on a CPU, try so many moves instead, and keep those that a model likes',
      default: 0,
      min: 0,
    },
  };
  return { apiVersion: 1, name: 'vary', options, stages: [{ name: 'vary', start }] };
}

/** A recipe near to one that has been built. */
export function variationOf(recipe: Recipe, change: Change, { isGuided }: Tuning, random: Random): Recipe {
  const steps = 'steps' in recipe ? recipe.steps : {};
  const seed = random.below(2 ** 30);
  const stepFor = (phase: Phase, settings: Record<string, number>): Step => {
    const step = steps[phase];
    const scheduler = 'steps' in recipe || phase === 'post-ra' ? 'default' : recipe.llvmScheduler;
    return { from: step && 'recorded' in step ? step.recorded : scheduler, settings, seed };
  };
  const moves = random.scaleFree(LINES.mostMoves / 2);
  const tries = change === 'leap' ? LINES.leap : isGuided && random.below(4) > 0 ? LINES.triesPerMove * moves : 0;
  const [before, after] =
    change === 'post-ra'
      ? [stepFor('pre-ra', { moves: 0 }), stepFor('post-ra', { moves, tries })]
      : [stepFor('pre-ra', { moves, tries }), steps['post-ra'] && postRaSearch(LINES.quickEffort, seed)];
  return { aids: recipe.aids, steps: { 'pre-ra': before, 'post-ra': after } };
}
