import { SCRIPT } from '../generated/page-assets.js';
import type { Trace } from '../trace/record.js';
import { htmlDocument } from './document.js';
import { type FinalBuild, matchLoops, type Version, versionsIn } from './final-data.js';
import type { PageData, PageFunction, PageSchedule } from './page-data.js';
import { scheduleData } from './schedule-data.js';

const NO_SCHEDULE: PageSchedule = { instrs: {}, members: {}, files: [], regions: [], orders: [] };

/** The calling conventions of kernels and shaders, which nothing calls. */
const ENTRY = /^(amdgpu_(kernel|[cpvghel]s)|spir_kernel)$/;

const costOf = ({ regions, finals }: PageFunction): number =>
  regions.length > 0 ? regions.reduce((sum, { cost }) => sum + cost, 0) : (finals[0].figures.clocks ?? 0);

function finalsOf(versions: readonly Version[]): Pick<PageFunction, 'finals' | 'loops'> {
  return { finals: versions.map(({ final }) => final), loops: matchLoops(versions) };
}

function scheduledFunctions(traces: readonly Trace[], builds: readonly Map<string, Version>[]): PageFunction[] {
  const byFunction = new Map<object, Trace[]>();
  for (const trace of traces) byFunction.set(trace.code.fn, [...(byFunction.get(trace.code.fn) ?? []), trace]);
  return [...byFunction.values()]
    .map((own): PageFunction => {
      const [{ code, phase }] = own;
      const { name, callingConvention } = code.fn;
      // Assembly names a function without the mark that keeps it from being mangled.
      const compiled = finalsOf(builds.flatMap((build) => build.get(name.replace(/^\cA/, '')) ?? []));
      return {
        name,
        cpu: code.target.cpu,
        phase: phase === 'pre-ra' ? 'before' : 'after',
        isKernel: ENTRY.test(callingConvention),
        ...scheduleData(own, compiled.finals[0]),
        ...compiled,
      };
    })
    .filter(({ regions }) => regions.length > 0);
}

/** Functions pair by name, or with each other if each build has only one. */
function assembledFunctions(builds: readonly Map<string, Version>[]): PageFunction[] {
  const isSingle = builds.every(({ size }) => size === 1);
  const names = [...new Set(builds.flatMap((build) => [...build.keys()]))];
  return names.slice(0, isSingle ? 1 : undefined).map((name) => {
    const versions = builds.flatMap((build) => (isSingle ? [...build.values()] : (build.get(name) ?? [])));
    const [{ cpu = '', isKernel }] = versions;
    return { name, cpu, isKernel, ...NO_SCHEDULE, ...finalsOf(versions) };
  });
}

/** As {@link reportPage}, with the final code of each build, or with that alone. The page is about the first build. */
export function reportWithBuilds(traces: readonly Trace[], builds: readonly FinalBuild[], title: string): string {
  const versions = builds.map(versionsIn);
  const functions = traces.length > 0 ? scheduledFunctions(traces, versions) : assembledFunctions(versions);
  functions.sort((a, b) => Number(b.isKernel) - Number(a.isKernel) || costOf(b) - costOf(a));
  const data: PageData = { title, functions };
  // Without a `<`, no name can end the element.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return htmlDocument(
    title,
    `<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="data">${json}</script>
<script>${SCRIPT}</script>`,
  );
}

/**
 * One HTML file that needs no network. Traces of one function are shown as its alternative orders: the page opens with
 * the first on the right, and the second, or else the input, on the left.
 */
export function reportPage(traces: readonly Trace[], title: string): string {
  return reportWithBuilds(traces, [], title);
}
