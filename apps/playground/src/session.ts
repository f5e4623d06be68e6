// All that the playground's user has chosen. It is plain data, and comes back from links, so it has a schema.
import * as z from 'zod/mini';

const whole = z.int().check(z.gte(0));
const wholes = z.array(whole);
const names = z.optional(z.array(z.string()));

/** A region or block, an instruction's line before any move, and the place among its fellows that it goes to. */
const Move = z.tuple([whole, whole, whole]);

const Recorded = z.object({
  fingerprint: z.string(),
  rematerialized: z.readonly(wholes),
  copies: z.optional(z.readonly(z.array(z.object({ of: whole, reader: whole, afterMoves: whole })))),
  order: z.readonly(wholes),
});

/** What is done to one function after its strategy, or in its place. */
const Edits = z.object({
  /** By the search: a schedule of MIR, or the text of assembly. */
  found: z.optional(z.union([Recorded, z.string()])),
  moves: z.optional(z.array(Move)),
});

/** One way to order the code. */
const Version = z.object({
  /** A built-in's name, or `OWN`. Without one, MIR gets its target's default, and assembly stays as it is. */
  strategy: z.optional(z.string()),
  code: z.optional(z.string()),
  /** The order of the heuristics, if it is not the strategy's. */
  heuristics: names,
  /** Each as `kind:name`: the parts that are switched the other way than the strategy has them. */
  switched: names,
  settings: z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
  direction: z.optional(z.enum(['topdown', 'bottomup', 'bidirectional'])),
  seed: z.optional(whole),
  aliasAnalysis: z.optional(z.boolean()),
  edits: z.optional(z.array(z.tuple([z.string(), Edits]))),
});

const count = z.optional(z.int().check(z.gte(1), z.lte(1e9)));

export const Source = z.union([z.object({ example: z.string() }), z.object({ name: z.string(), text: z.string() })]);

/** The processor and the launch hold for both versions. */
export const Choices = z.object({
  function: z.optional(z.string()),
  cpu: z.optional(z.string()),
  llvm: z.optional(z.literal([22, 23])),
  launch: z.object({
    lds: z.optional(whole),
    workgroupSize: count,
    grid: count,
    trips: count,
    l2Hits: z.optional(z.number().check(z.gte(0), z.lte(1))),
    device: z.optional(z.string()),
  }),
  current: Version,
  pinned: Version,
});

export type Move = z.infer<typeof Move>;
export type Edits = z.infer<typeof Edits>;
export type Version = z.infer<typeof Version>;
export type Source = z.infer<typeof Source>;
export type Choices = z.infer<typeof Choices>;

export interface Session extends Choices {
  readonly source: Source;
  /** Its code came from a link, and the reader has not agreed to run it. */
  readonly isForeign?: boolean;
}

export const OWN = 'own';

/** The name of the editor's text, in messages and as a download. */
export const OWN_FILE = 'strategy.ts';

export const editsOf = ({ edits }: Version, fn: string): Edits => new Map(edits).get(fn) ?? {};

export const withEdits = (version: Version, fn: string, edits: Edits): Version => ({
  ...version,
  edits: [...new Map(version.edits).set(fn, edits)].filter(([, { found, moves }]) => found || moves?.length),
});

export const isSameSource = (a: Source, b: Source): boolean =>
  'text' in a ? 'text' in b && a.name === b.name && a.text === b.text : 'example' in b && a.example === b.example;

export const runsOwnCode = ({ current, pinned }: Choices): boolean => [current, pinned].some((v) => v.strategy === OWN);
