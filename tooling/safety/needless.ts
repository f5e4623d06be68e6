// Where LLVM waits although the check does not ask it to. Each case is a stricter rule, so that a damage which the check
// misses can be put down to the case that would have found it.
import { readAssembly } from '@ms/assembly';
import {
  ADDEND,
  Analysis,
  CLOSED,
  Counter,
  File,
  type Instruction,
  isSgpr,
  orderRules,
  Queue,
  type Rule,
  reads,
  type Span,
  Special,
  type Subject,
  staleSgprRules,
  subjectsOf,
  touches,
  type WaitStateRow,
  waitRule,
  waitStateRule,
  writes,
} from '@ms/assembly/internal';

const WORDS = { name: '', reason: '', source: '' };
const WHOLE: readonly Span[] = [{ first: 0, count: 0 }];
const states = (most: number, first: WaitStateRow['first'], needs: WaitStateRow['needs']): Rule[] => [
  waitStateRule({ ...WORDS, most, first, needs }),
];
const valuResults: WaitStateRow['first'] = ({ opcode, results }) => (opcode.is.valu ? results : []);
const isGfx942 = ({ fn }: Subject): boolean => fn.subtarget.features.has('gfx940-insts');
const ofResults = ({ fn }: Subject, counter: Counter): Rule =>
  waitRule(
    { ...WORDS, counter, opens: ({ results }) => results, meets: ({ span }, it) => touches(it, span) },
    fn.subtarget,
    true,
  );

/** An access is only known to have ended after a wait for 0, if one that keeps no order may be under way. */
function zeroWhileUnordered(subject: Subject, counter: Counter): Rule[] {
  const { subtarget } = subject.fn;
  const opens = ({ queues }: Instruction): readonly Span[] => (queues?.[counter] === Queue.any ? WHOLE : []);
  const unordered = waitRule({ ...WORDS, counter, opens, meets: () => false }, subtarget, true);
  const exact = ofResults(subject, counter);
  const results: Rule = { ...exact, meets: () => undefined };
  const stuck: Rule = {
    ...exact,
    opens: (it, open) =>
      opens(it).length > 0
        ? open.filter(({ rule }) => rule === results).map(({ span }) => span)
        : open.some(({ rule }) => rule === unordered)
          ? results.opens(it, open)
          : [],
    step: (_, { limits }) => (limits?.[counter] === 0 ? CLOSED : 0),
  };
  return [unordered, results, stuck];
}

const CASES: Readonly<Record<string, (subject: Subject) => Rule[]>> = {
  'after a packed instruction': (subject) =>
    isGfx942(subject)
      ? states(
          1,
          ({ opcode, results }) => (/^v_(pk_|fma_mix|dot)/.test(opcode.name) ? results : []),
          (it, span) => it.opcode.is.valu && touches(it, span),
        )
      : [],
  'before a carry is taken in': (subject) =>
    isGfx942(subject)
      ? states(
          2,
          valuResults,
          (it, span) =>
            it.opcode.is.mask && it.sources.some((s) => s.at === ADDEND && s.first === span.first && s.count === 2),
        )
      : [],
  'before DPP overwrites a result': ({ fn }) =>
    fn.subtarget.generation < 10
      ? states(
          2,
          ({ results }) => results,
          (it, span) => it.opcode.is.dpp && touches(it, span),
        )
      : [],
  'for an SGPR from the vector ALU, although the scalar ALU has waited for one since': ({ fn }) =>
    fn.subtarget.generation < 12
      ? []
      : [
          {
            ...WORDS,
            kind: 'wait-states',
            opens: (it) => valuResults(it).flatMap((span) => (isSgpr(span) ? { ...span, progress: 1 } : [])),
            step: ({ progress, span }, it) =>
              it.limits?.[span.first >= Special.vcc ? Counter.va_vcc : Counter.va_sdst] === 0
                ? CLOSED
                : it.opcode.is.salu && it.sources.some(isSgpr)
                  ? 0
                  : progress,
            meets: ({ progress, span }, it) =>
              progress === 0 && it.opcode.is.valu && reads(it, span) ? { waitStates: 1 } : undefined,
          },
        ],
  // Mesa's compiler counts on these accesses to wait for all SGPRs, as the others do.
  'for an SGPR, although a global or flat access has waited for it': ({ fn }) =>
    staleSgprRules(fn.subtarget).map((rule) =>
      rule.meets
        ? {
            ...rule,
            step: (hazard, it) => (/^(global|flat|scratch)_/.test(it.opcode.name) ? 0 : rule.step(hazard, it)),
          }
        : rule,
    ),
  'for s0 or s1, since LLVM numbers every ttmp register as 0': ({ fn }) => {
    const rules = staleSgprRules(fn.subtarget);
    const [copied] = rules;
    if (fn.subtarget.generation < 12) return [];
    const { opens } = copied;
    const renamed = (span: Span): Span =>
      span.first >= Special.ttmp && span.first < Special.ttmp + 16 ? { first: File.s, count: 2 } : span;
    copied.opens = (it, open) =>
      opens({ ...it, sources: it.sources.map((each) => ({ ...each, ...renamed(each) })) }, open);
    return rules;
  },
  'before an LDS read overwrites the result of another': ({ fn }) => [
    waitRule(
      {
        ...WORDS,
        counter: Counter.lds,
        opens: ({ results }) => results,
        meets: ({ span }, it) => it.opcode.unit === 'lds' && writes(it, span),
      },
      fn.subtarget,
      true,
    ),
  ],
  'for zero, as a scalar or flat access is under way too': (subject) =>
    [Counter.load, Counter.lds].flatMap((counter) => zeroWhileUnordered(subject, counter)),
  'for an access that a full counter has pushed out': (subject) =>
    [Counter.load, Counter.lds].map((counter): Rule => {
      const rule = ofResults(subject, counter);
      const step: Rule['step'] = (hazard, it) => {
        const next = rule.step(hazard, it);
        return next === CLOSED && it.limits === undefined ? hazard.progress : next;
      };
      return {
        ...rule,
        step,
        meets: (hazard, it, open) =>
          reads(it, hazard.span) || !it.opcode.is.vmem ? rule.meets?.(hazard, it, open) : undefined,
      };
    }),
};

const before =
  (counter: Counter, isFirst: (it: Instruction) => boolean, isSecond: (it: Instruction) => boolean) =>
  ({ fn }: Subject): Rule[] => [
    waitRule(
      { ...WORDS, counter, opens: (it) => (isFirst(it) ? WHOLE : []), meets: (_, it) => isSecond(it) },
      fn.subtarget,
      true,
    ),
  ];

/** LLVM decides these by what it knows of addresses, which assembly does not say. */
const BY_ADDRESS: typeof CASES = {
  'an LDS access after a load into LDS': before(
    Counter.load,
    ({ opcode }) => opcode.is.direct,
    ({ opcode }) => opcode.unit === 'lds',
  ),
  'a store after a scalar load': (subject) =>
    before(
      subject.fn.subtarget.generation >= 12 ? Counter.scalar : Counter.lds,
      ({ opcode }) => opcode.unit === 'smem',
      ({ opcode }) => opcode.is.vmem && opcode.is.stores,
    )(subject),
  'a store just after a load, with XNACK on': (subject) => orderRules(subject).slice(-1),
};

const findingsIn = (text: string, rulesOf: (subject: Subject) => Rule[]): number =>
  subjectsOf(readAssembly(text).functions, '').reduce(
    (sum, subject) => sum + new Analysis(subject.flow, rulesOf(subject), subject.decoder).run().length,
    0,
  );

/** The first case by which the damaged text is worse than the whole one. */
const firstOf =
  (cases: typeof CASES) =>
  (whole: string, damaged: string): string | undefined =>
    Object.keys(cases).find((name) => findingsIn(damaged, cases[name]) > findingsIn(whole, cases[name]));

export const needlessCase = firstOf(CASES);
export const addressCase = firstOf(BY_ADDRESS);
