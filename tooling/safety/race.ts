// A second opinion on waits that shares nothing with the check: it runs a kernel along random paths, keeps every access
// under way for as long as the counters allow, and looks for any mention of a result that has not come.
const REGISTER = /\b([vsa])(?:(\d+)|\[(\d+):(\d+)\])/g;
const FIELDS: Readonly<Record<string, string>> = {
  vm: 'memory',
  load: 'memory',
  lgkm: 'local',
  ds: 'local',
  km: 'scalar',
};
const STEPS = 20_000;

interface Access {
  readonly line: number;
  readonly registers: readonly string[];
  readonly kind: string;
}

function registersIn(text: string): string[] {
  return [...text.matchAll(REGISTER)].flatMap(([, file, single, from = single, to = from]) =>
    Array.from({ length: Number(to) - Number(from) + 1 }, (_, at) => file + (Number(from) + at)),
  );
}

function limitsIn(name: string, operands: string): [string, number][] {
  const named = [...operands.matchAll(/([a-z]+)cnt\((\d+)\)/g)].map(
    ([, field, limit]) => [field, Number(limit)] as const,
  );
  const fields = [...name.matchAll(/_([a-z]+)cnt/g)].map(([, field]) => field).filter((field) => field !== 'wait');
  const packed = fields.map((field, at) => [field, (Number(operands) >> (8 * (fields.length - 1 - at))) & 63] as const);
  return [...named, ...packed].filter(([field]) => field in FIELDS).map(([field, limit]) => [FIELDS[field], limit]);
}

/** The line that uses a result too soon, and that of its access, if `runs` runs come upon one. For llc's kernels. */
export function findRace(
  text: string,
  generation: number,
  runs: number,
  pick: (count: number) => number,
): number[] | undefined {
  const lines = text.split('\n').map((line) => line.replace(/;.*/, '').trim());
  const labels = new Map(lines.flatMap((line, at) => (line.endsWith(':') ? [[line.slice(0, -1), at]] : [])));
  for (let run = 0; run < runs; run++) {
    const queues: Record<string, Access[]> = { memory: [], local: [], scalar: [] };
    for (let at = 0, steps = 0; steps < STEPS && at < lines.length && !lines[at].startsWith('s_endpgm'); at++) {
      const [, name, operands] = /^([a-z]+_\w+)(?:\s+(.*)|$)/.exec(lines[at]) ?? [];
      if (name === undefined) continue;
      steps++;
      for (const [counter, limit] of name.startsWith('s_wait') ? limitsIn(name, operands ?? '') : []) {
        // Scalar loads can end first, so they do nothing to bring the others' end about, and last, so none is sure to end.
        const ordered = queues[counter].filter(({ kind }) => kind !== 's');
        const ended = new Set(limit === 0 ? queues[counter] : ordered.slice(0, Math.max(0, ordered.length - limit)));
        queues[counter] = queues[counter].filter((access) => !ended.has(access));
      }
      const kind = /^(s(?=_(buffer_)?load)|ds|global|buffer|scratch|image)_/
        .exec(name)?.[1]
        .replace(/^[gbi].*|scratch/, 'm');
      const hasResult =
        kind !== undefined &&
        !/\blds\b|_lds_/.test(lines[at]) &&
        /_(load|read|b?permute|swizzle|sample)|_rtn|\b(glc|sc0)$|RETURN/.test(/atomic/.test(name) ? lines[at] : name);
      const [first, ...rest] = (operands ?? '').split(',');
      const results = hasResult ? registersIn(first) : [];
      const sources = registersIn(hasResult ? rest.join() : (operands ?? ''));
      for (const access of Object.values(queues).flat()) {
        const isInOrder =
          access.kind === kind && (kind === 'ds' || (kind === 'm' && (generation < 12 || /d16/.test(name))));
        if ([...sources, ...(isInOrder ? [] : results)].some((it) => access.registers.includes(it)))
          return [at + 1, access.line];
      }
      const counter = kind === 'm' ? 'memory' : kind === 's' && generation >= 12 ? 'scalar' : 'local';
      if (kind !== undefined && !/_(inv|wb)/.test(name) && (kind !== 'm' || generation < 10 || hasResult))
        queues[counter].push({ line: at + 1, registers: results, kind });
      if (name === 's_branch' || (name.startsWith('s_cbranch') && pick(2) === 0))
        at = labels.get(operands) ?? lines.length;
    }
  }
  return undefined;
}
