import { type FinalBuild, matchLoops, type Version, versionsIn } from './final-data.js';
import type { PageData, PageFunction, PageSchedule } from './page-data.js';
import { type Shown, scheduleData } from './schedule-data.js';

const NO_SCHEDULE: PageSchedule = { instrs: {}, members: {}, files: [], regions: [], orders: [] };

/** Kernels and shaders, which nothing calls. */
export const isEntry = (fn: { readonly callingConvention: string }): boolean =>
  /^(amdgpu_(kernel|[cpvghel]s)|spir_kernel)$/.test(fn.callingConvention);

const costOf = ({ regions, finals }: PageFunction): number =>
  regions.length > 0 ? regions.reduce((sum, { cost }) => sum + cost, 0) : (finals[0].figures.clocks ?? 0);

type Builds = readonly Map<string, Version>[];

function scheduledFunctions(all: readonly Shown[], builds: Builds): PageFunction[] {
  const byFunction = new Map<object, Shown[]>();
  for (const one of all) byFunction.set(one.trace.code.fn, [...(byFunction.get(one.trace.code.fn) ?? []), one]);
  return [...byFunction.values()]
    .map((own): PageFunction => {
      const { code, phase } = own[0].trace;
      const { name } = code.fn;
      // Assembly names a function without the mark that keeps it from being mangled.
      const versions = builds.flatMap((build) => build.get(name.replace(/^\cA/, '')) ?? []);
      return {
        name,
        cpu: code.target.cpu,
        phase: phase === 'pre-ra' ? 'before' : 'after',
        isKernel: isEntry(code.fn),
        ...scheduleData(own, versions),
        loops: matchLoops(versions),
      };
    })
    .filter(({ regions }) => regions.length > 0);
}

/** Functions pair by name, or with each other if each build has only one. */
function assembledFunctions(builds: Builds, warnings: string[]): PageFunction[] {
  const isSingle = builds.every(({ size }) => size === 1);
  const names = [...new Set(builds.flatMap((build) => [...build.keys()]))];
  if (isSingle && names.length > 1) {
    const owners = builds.flatMap((build) => [...build].map(([name, { final }]) => `${name} of ${final.label}`));
    warnings.push(`${owners.reverse().join(' and ')} are paired only because each file has one function`);
  }
  return names.slice(0, isSingle ? 1 : undefined).map((name) => {
    const versions = builds.flatMap((build) => (isSingle ? [...build.values()] : (build.get(name) ?? [])));
    const [{ cpu = '', isKernel }] = versions;
    const cpus = [...new Set(versions.map((version) => version.cpu))].reverse();
    const remarks = [
      ...(versions.length < builds.length ? [`Only ${versions[0].final.label} has this function.`] : []),
      ...(cpus.length > 1 ? [`The versions are for ${cpus.join(' and ')}, whose clocks do not compare.`] : []),
    ];
    const finals = versions.map(({ final }) => ({ ...final, notes: [...final.notes, ...remarks] }));
    return { name, cpu, isKernel, ...NO_SCHEDULE, finals, loops: matchLoops(versions) };
  });
}

/** Schedules with the final code of each build, or that alone. The page is about the first of each. */
export function reportData(
  all: readonly Shown[],
  builds: readonly FinalBuild[],
  title: string,
  given: readonly string[] = [],
): PageData {
  const versions = builds.map(versionsIn);
  const warnings = [...given, ...builds.flatMap(({ timing }) => timing?.warnings ?? [])];
  const functions = all.length > 0 ? scheduledFunctions(all, versions) : assembledFunctions(versions, warnings);
  functions.sort((a, b) => Number(b.isKernel) - Number(a.isKernel) || costOf(b) - costOf(a));
  // Each compile of a function gives the same warnings, at lines of its own.
  const distinct = new Map(warnings.map((text) => [text.replace(/^.*?:\d+: /, ''), text]));
  // A page gets passed on, and its reader has no use for the folders.
  const short = [...distinct.values()].map((text) => text.replace(/(?<=^|\s)\/\S*\//g, ''));
  return { title, warnings: short, functions };
}
