// Takes kernels through stats, explain, report, batch and time. Each reader puts a command's figures under common names.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ms, scratch } from './run.js';

const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);
const inOrder = (regions) => regions.toSorted((a, b) => a.index - b.index);
const prefixed = (prefix, entries) => Object.fromEntries(entries.map(([name, value]) => [`${prefix} ${name}`, value]));

function ofLoops(loops) {
  const figures = ['depth', 'clocks', 'floor', 'stalls'].map((key) => [key, loops?.map((loop) => loop[key])]);
  return prefixed('loop', figures);
}

function ofStats({ pressure, occupancy, clocks, loops, regions, weightedCycles, weightedStalls, instructions }) {
  const each = (figure) => inOrder(regions).map(figure);
  return {
    ...{ waves: occupancy?.waves, residentWaves: occupancy?.residentWaves, limits: occupancy?.limits },
    ...{ clocks, weightedCycles, weightedStalls, instructions, ...ofLoops(loops) },
    ...prefixed('peak', Object.entries(pressure)),
    ...prefixed(
      'region',
      Object.keys(pressure).map((set) => [set, each((region) => region.pressure[set] ?? 0)]),
    ),
    'region cycles': each(({ cycles }) => cycles),
    'region stalls': each(({ stalls }) => stalls),
    'region sizes': each(({ instructions }) => instructions),
  };
}

function ofExplain({ occupancy = {}, pressure: sets = [], timing, inputTiming, regions, final, picks }) {
  const { vgprs, agprs, sgprs, waves, residentWaves, limits, inputWaves } = occupancy;
  const each = (figure) => inOrder(regions).map(figure);
  const peaks = (count) => sets.map((set) => [set.name, count(set)]);
  return {
    input: {
      ...{ waves: inputWaves, clocks: inputTiming?.clocks, ...ofLoops(inputTiming?.loops) },
      ...prefixed(
        'peak',
        peaks(({ inputRegisters }) => inputRegisters),
      ),
      'region cycles': each(({ inputCycles }) => inputCycles),
    },
    scheduled: {
      ...{ waves, residentWaves, limits, picks, clocks: timing?.clocks, ...ofLoops(timing?.loops) },
      ...prefixed('peak', [...Object.entries({ vgprs, agprs, sgprs }), ...peaks(({ peak }) => peak.registers)]),
      weightedCycles: sum(each(({ weightedCycles }) => weightedCycles)),
      'region cycles': each(({ cycles }) => cycles),
      'region stalls': each(({ stalls }) => sum(stalls.map(({ cycles }) => cycles))),
      'region sizes': each(({ instructions }) => instructions),
    },
    final: final?.llc,
  };
}

function ofReport(page, name) {
  const { functions } = JSON.parse(/id="data">(.*?)<\/script>/s.exec(page)[1]);
  const { files, orders, finals } = functions.find((fn) => fn.name === name);
  // None of the kernels has AGPRs, which the page counts among its VGPRs.
  const sets = files.map(({ name }) => (name.endsWith('GPRs') ? name.toLowerCase() : name));
  const ofPageLoops = (loops) => ({
    'loop depth': loops.map(({ depth }) => depth),
    'loop clocks': loops.map(({ clocks }) => clocks),
  });
  const [input, scheduled] = orders.map(({ waves, clocks, loops, peaks, regions }) => ({
    ...{ waves, clocks, ...(clocks && ofPageLoops(loops)) },
    ...prefixed(
      'peak',
      sets.map((set, i) => [set, peaks[i]?.registers]),
    ),
    ...prefixed(
      'region',
      sets.map((set, i) => [set, regions.map(({ pressure }) => Math.max(...pressure[i]))]),
    ),
    'region cycles': regions.map(({ cycles }) => cycles),
    'region stalls': regions.map(({ stalls }) => sum(stalls.map(([, , cycles]) => cycles))),
    'region sizes': regions.map(({ lines }) => lines.length),
  }));
  return { input, scheduled, final: finals[0] && { ...finals[0].figures, ...ofPageLoops(finals[0].loops) } };
}

function ofBatch({ metrics, picks }) {
  // Its registers, waves and clocks are by the allocator's model, and the other commands' by the peak.
  const { weightedCycles, weightedStalls, instructions } = metrics;
  const after = (prefix) =>
    Object.entries(metrics).flatMap(([key, n]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), n]] : []));
  return {
    scheduled: {
      ...{ weightedCycles, weightedStalls, instructions, picks },
      ...prefixed('peak', after('pressure.')),
    },
    final: Object.fromEntries(after('final').map(([name, n]) => [name[0].toLowerCase() + name.slice(1), n])),
  };
}

/** By figure, what each command that gives it says. */
function answersFor(file, flags) {
  const run = (command, ...args) => {
    const { status, stdout, stderr } = ms([command, file, ...flags, ...args]);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const json = (...args) => JSON.parse(run(...args, '--json')).functions[0];
  const isIr = file.endsWith('.ll');
  const records = join(scratch(), 'run.jsonl');
  run('batch', '--strategy', 'default', '--jobs', '1', '-o', records, ...(isIr ? ['--final'] : []));
  const timed = isIr && json('time');
  const explained = json('explain');
  const commands = {
    stats: { input: ofStats(json('stats')), scheduled: ofStats(json('stats', '--strategy', 'default')) },
    explain: ofExplain(explained),
    report: ofReport(run('report', '-o', '-'), explained.name),
    batch: ofBatch(JSON.parse(readFileSync(records, 'utf8').split('\n')[0])),
    time: timed ? { final: { residentWaves: timed.waves, clocks: timed.clocks, ...ofLoops(timed.loops) } } : {},
  };
  const answers = {};
  for (const [command, orders] of Object.entries(commands)) {
    for (const [order, figures] of Object.entries(orders)) {
      for (const [name, value] of Object.entries(figures ?? {})) {
        if (value !== undefined) answers[`${order} ${name}`] = { ...answers[`${order} ${name}`], [command]: value };
      }
    }
  }
  return answers;
}

const BEFORE_ALLOCATION = ['stats', 'explain', 'report', 'batch'];

// The last column keeps a renamed key from emptying the comparison.
test.each([
  [
    'examples/gemm.ll',
    ['--lds', '8000', '--trips', '7'],
    {
      'scheduled peak vgprs': BEFORE_ALLOCATION,
      'scheduled clocks': ['stats', 'explain', 'report'],
      'scheduled picks': ['explain', 'batch'],
      'input loop clocks': ['stats', 'explain', 'report'],
      'final vgprs': ['explain', 'report', 'batch'],
      'final clocks': ['explain', 'report', 'batch', 'time'],
      'final loop clocks': ['report', 'time'],
    },
  ],
  ['apps/cli/test/cases/reasons/av-peak.mir', [], { 'scheduled peak vgprs': BEFORE_ALLOCATION }],
  [
    'examples/dsp-apple-m1.mir',
    [],
    { 'scheduled peak FPR8': BEFORE_ALLOCATION, 'input region FPR8': ['stats', 'report'] },
  ],
])('every figure of %s is the same in each command that gives it', (file, flags, givers) => {
  const answers = answersFor(file, flags);
  for (const [figure, commands] of Object.entries(givers))
    expect(Object.keys(answers[figure]), figure).toEqual(commands);
  for (const [figure, byCommand] of Object.entries(answers)) {
    const [[first, expected], ...others] = Object.entries(byCommand);
    for (const [command, value] of others) expect.soft(value, `${figure} by ${command} and ${first}`).toEqual(expected);
  }
});
