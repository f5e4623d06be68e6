import type { Observer } from '@ms/scheduler';
import type { Prediction, SearchReport } from '@ms/search';

function describe({ registers, cycles }: Prediction): string {
  if (registers === undefined) return `${cycles} cycles`;
  const excess = registers.excess > 0 ? `, ${registers.excess} too many` : '';
  return `${registers.waves} wave${registers.waves === 1 ? '' : 's'} (${registers.vgprs} VGPRs${excess}), ${cycles} cycles`;
}

/** Prints what `--strategy search` predicts for each function, and how far that is from its bound. */
export const searchReporter: Observer = {
  finish({ shared }) {
    const report = shared.get('search') as SearchReport | undefined;
    if (report?.regions === undefined) return;
    const { name, start, result, bound, regions } = report;
    const proved = regions.filter(({ isOptimal }) => isOptimal).length;
    process.stderr.write(
      `${name}: predicted ${describe(result)}; best built-in ${describe(start)}; ` +
        `lower bound ${bound} cycles; ${proved} of ${regions.length} regions optimal\n`,
    );
  },
};
