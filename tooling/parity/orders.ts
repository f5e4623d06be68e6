import { readListings } from './listing.js';
import { referenceOf } from './llc-cache.js';
import { scheduleOurs } from './ours.js';
import { type Score, score } from './score.js';
import { type Comparison, firstLine, share } from './survey.js';

/** The parity table. With `flags`, a function that differs only in flags or occupancy is a finding too. */
export function orders({ flags = false, llvm = '22' }): Comparison<Score> {
  // Clang's answers have no flags.
  const comparesFlags = llvm === '22';
  return {
    headings: ['Reordered blocks', 'Whole functions', comparesFlags ? 'With flags too' : 'With occupancy too'],
    ask: ({ kernel, setting }) => referenceOf(kernel, setting),
    async compare({ kernel, setting }, input, answer) {
      const inputs = readListings(input);
      const references = readListings(answer, { loaded: true });
      try {
        const counts = score(
          inputs,
          references,
          readListings(await scheduleOurs(input, kernel, setting)),
          comparesFlags,
        );
        const wrong = counts.blocks - counts.sameBlocks;
        if (wrong > 0) return { counts, finding: `${wrong} of ${counts.blocks} blocks` };
        return {
          counts,
          finding: flags && counts.identicalFunctions < counts.functions ? 'flags or occupancy' : undefined,
        };
      } catch (error) {
        return { counts: score(inputs, references), finding: `we fail: ${firstLine(error)}` };
      }
    },
    cells: (total) => [
      share(total.sameBlocks, total.blocks),
      share(total.sameFunctions, total.functions),
      share(total.identicalFunctions, total.functions),
    ],
  };
}
