// One candidate of tuning assembly, with its figures. It can run on any thread.
import { createHash } from 'node:crypto';
import type { TuneAssemblyOptions } from '@ms/search';
import type { Figures } from '@ms/search/internal';
import { makeVersions, type Version, type Wish } from '@ms/search/internal';
import type { FunctionTiming } from '@ms/timing';
import { timeFigures } from '../tune/figures.js';

export interface ReorderJob {
  /** Its waits are safe. */
  readonly input: string;
  readonly wishes: ReadonlyMap<string, Wish>;
  readonly options: TuneAssemblyOptions;
  /** The input's timings, if they are known. */
  readonly first?: ReadonlyMap<string, FunctionTiming>;
}

export interface Reordered {
  readonly text: string;
  readonly warnings: readonly string[];
  readonly functions: readonly {
    readonly timing: FunctionTiming;
    readonly figures: Figures;
    readonly digest: string;
    readonly version: Version | undefined;
    readonly kept: string | undefined;
  }[];
}

export async function buildReordered({ input, wishes, options, first }: ReorderJob): Promise<Reordered> {
  const timings = (): Map<string, FunctionTiming> =>
    new Map(makeVersions(input, new Map(), options).functions.map(({ timing }) => [timing.name, timing]));
  const made = makeVersions(input, wishes, options, first ?? (wishes.size > 0 ? timings() : undefined));
  const functions = made.functions.map(({ fn: { blocks, isKernel, metadata, resources }, timing, version, kept }) => {
    const moves = blocks.flatMap(({ statements }) => statements.filter((it) => it.mnemonic.startsWith('v_accvgpr')));
    const figures = {
      vgprs: Number(metadata?.['.vgpr_count'] ?? resources.vgprs),
      sgprs: Number(metadata?.['.sgpr_count'] ?? resources.sgprs),
      spills: Number(metadata?.['.vgpr_spill_count'] ?? 0),
      accumulatorMoves: moves.length || undefined,
      waves: isKernel ? timing.waves : undefined,
      ...timeFigures(timing),
    };
    const digest = createHash('sha256')
      .update(version?.code ?? '')
      .digest('hex');
    return { timing, figures, digest, version, kept };
  });
  return { ...made, functions };
}
