import * as z from 'zod';
import { ModelError } from '../errors.js';
import type { MachineModel } from './definition.js';

/** A mistake in the entry at `path`, such as `schedWrites.WriteLoad.latency`. */
export function mistake(model: { readonly name?: unknown }, path: string, cause: string): ModelError {
  const subject = typeof model?.name === 'string' ? `model '${model.name}'` : 'machine model';
  return new ModelError([subject, path, cause].filter(Boolean).join(': '));
}

/** Far above any real pipeline, and low enough that sums over a region stay within 32 bits. */
const MAX_COUNT = 10_000;

const count = (least: number): z.ZodInt => z.int().min(least).max(MAX_COUNT);
const names = z.array(z.string());
const flag = z.boolean().optional();
const spelt = (pattern: RegExp, hint: string): z.ZodString => z.string().regex(pattern, `must be ${hint}`);
const lowerCaseName = spelt(/^[a-z_][a-z\d_]*$/, 'lower-case letters, digits and _, as MIR spells it');
const variants = z.array(z.strictObject({ when: z.string().optional(), use: z.string() })).min(1);

const resourceUse = z.preprocess(
  (use) => (typeof use === 'string' ? { resource: use, releaseAt: 1 } : use),
  z.strictObject({ resource: z.string(), acquireAt: count(0).optional(), releaseAt: count(0) }),
);

/** One object rather than a union, so that an error names the field and not the alternatives. */
const orVariants = (shape: z.ZodRawShape): z.ZodType<object> =>
  z
    .strictObject({ ...shape, variants: variants.optional() })
    .refine((entry) => !entry.variants || Object.keys(entry).length === 1, 'variants cannot stand beside other fields');

const opcode = z.strictObject({
  defs: count(0).optional(),
  uses: count(0).optional(),
  rw: names,
  implicitDefs: names.optional(),
  implicitUses: names.optional(),
  mayLoad: flag,
  mayStore: flag,
  hasSideEffects: flag,
  isCall: flag,
  isTerminator: flag,
  isBarrier: flag,
});

const SHAPE = z.strictObject({
  version: z.literal(1, 'must be 1, the only version that this release reads'),
  name: z.string().min(1),
  base: z.string().optional(),
  isa: z
    .strictObject({
      registerClasses: z.record(lowerCaseName, z.array(lowerCaseName).min(1)),
      reserved: names.optional(),
      opcodes: z.record(spelt(/^[A-Za-z_][\w.]*$/, 'letters, digits, _ and .'), opcode),
    })
    .optional(),
  issueWidth: count(1).optional(),
  microOpBufferSize: count(0).optional(),
  loadLatency: count(0).optional(),
  procResources: z
    .record(
      z.string(),
      z
        .strictObject({ units: count(1).optional(), group: names.min(1).optional(), bufferSize: count(-1).optional() })
        .refine(({ units, group }) => !units || !group, "a group has its members' units; leave out `units`"),
    )
    .optional(),
  predicates: z
    .record(
      z.string(),
      z.custom((value) => typeof value === 'function', 'must be a function'),
    )
    .optional(),
  schedWrites: z
    .record(
      z.string(),
      orVariants({
        latency: count(0).optional(),
        resources: z.array(resourceUse).optional(),
        microOps: count(0).optional(),
        beginsGroup: flag,
        endsGroup: flag,
      }),
    )
    .optional(),
  schedReads: z
    .record(
      z.string(),
      orVariants({ cycles: count(-MAX_COUNT).optional(), writes: names.optional() }).refine(
        (read) => 'variants' in read || 'cycles' in read,
        'needs `cycles` or `variants`',
      ),
    )
    .optional(),
  instRW: z
    .array(
      z
        .strictObject({
          instrs: names.min(1).optional(),
          instregex: z.string().optional(),
          rw: names.optional(),
          latency: count(0).optional(),
        })
        .refine(({ instrs, instregex }) => instrs || instregex !== undefined, 'needs `instrs` or `instregex`')
        .refine(({ rw, latency }) => (rw === undefined) !== (latency === undefined), 'needs either `rw` or `latency`'),
    )
    .optional(),
});

/** Checks everything but the names that entries give each other. */
export function checkShape(model: MachineModel): void {
  const issue = SHAPE.safeParse(model).error?.issues[0];
  if (issue) {
    const { message } = issue.code === 'invalid_key' ? issue.issues[0] : issue;
    throw mistake(model, z.core.toDotPath(issue.path), message[0].toLowerCase() + message.slice(1));
  }
  if (model.isa && model.base !== undefined) throw mistake(model, 'base', 'a model with its own `isa` has no base');
}

/** The entry called `name`, which the entry at `path` refers to. */
export function find<T>(
  model: MachineModel,
  path: string,
  kind: string,
  entries: ReadonlyMap<string, T>,
  name: string,
): T {
  const entry = entries.get(name);
  if (entry !== undefined) return entry;
  const choices = entries.size > 0 ? `choose one of ${[...entries.keys()].join(', ')}` : 'the model has none';
  throw mistake(model, path, `there is no ${kind} '${name}'; ${choices}`);
}
