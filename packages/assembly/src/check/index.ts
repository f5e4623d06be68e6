import { type Assembly, type ReadOptions, readAssembly } from '../read/index.js';
import { Analysis } from './analysis.js';
import { type Excess, findExcess, orderRules } from './excess.js';
import { type Problem, problemOf } from './problem.js';
import { subjectsOf, type Unjudged } from './subject.js';

/** Options of {@link checkAssembly}. */
export interface CheckOptions extends ReadOptions {
  /** Also looks for waits that are longer than needed, in the functions that are safe. That takes three times as long. */
  readonly excess?: boolean;
}

/** What the check found. The code is safe if it has no `problems` and nothing is `unjudged`. */
export interface Checked {
  readonly cpu: string;
  readonly functions: readonly string[];
  readonly problems: readonly Problem[];
  readonly unjudged: readonly Unjudged[];
  /** Questions that this code raises and that no check of assembly can answer, such as the order between waves. */
  readonly assumptions: readonly string[];
  readonly excess: readonly Excess[];
}

/**
 * Checks the waits and wait states of AMD GPU assembly, on every path. It takes text, or what `readAssembly` made
 * of it. Throws an `AssemblyError`, with the file and line, for text that it cannot read.
 */
export function checkAssembly(input: string | Assembly, options: CheckOptions = {}): Checked {
  const { cpu, functions } = typeof input === 'string' ? readAssembly(input, options) : input;
  const subjects = subjectsOf(functions, options.file ?? '<assembly>');
  const results = subjects.map((subject) => {
    const seeksExcess = options.excess === true && subject.unjudged.length === 0;
    const extra = seeksExcess ? orderRules(subject) : [];
    const analysis = new Analysis(subject.flow, [...subject.rules, ...extra], subject.decoder, new Set(extra));
    const problems = analysis.run().map((finding) => problemOf(finding, subject));
    return { problems, excess: seeksExcess && problems.length === 0 ? findExcess(subject, analysis) : [] };
  });
  return {
    cpu,
    functions: functions.map(({ name }) => name),
    problems: results.flatMap(({ problems }) => problems).sort((a, b) => a.line - b.line),
    unjudged: subjects.flatMap(({ unjudged }) => unjudged),
    assumptions: [...new Set(subjects.flatMap(({ assumptions }) => assumptions))],
    excess: results.flatMap(({ excess }) => excess),
  };
}
