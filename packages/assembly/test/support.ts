import { checkAssembly } from '../src/index.js';

/** Instructions separated by `|`, one to a line from line 1, and then the end. XNACK is off unless `target` says otherwise. */
export const kernel = (code) =>
  `${code
    .split('|')
    .map((line) => line.trim())
    .join('\n')}\ns_endpgm\n`;

export function optionsFor(target) {
  const [cpu, features = '-xnack'] = target.split(' ');
  return { cpu, features };
}

/** Each problem as `since>line cure`. */
export const problemsOf = (target, code) =>
  checkAssembly(kernel(code), optionsFor(target)).problems.map(({ since, line, cure }) => `${since}>${line} ${cure}`);
