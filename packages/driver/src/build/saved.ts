// The file that tuning saves and a compile replays. docs/file-formats.md describes it.
import { readFileSync } from 'node:fs';
import type { Plan } from '@ms/search';
import type { Aids, TunedFunction } from '@ms/search/internal';
import * as z from 'zod';
import { causeOf, InputError, onFile, rejectUtf16 } from '../errors.js';
import type { Subject } from '../tune/subject.js';
import { nameOf } from './edited.js';
import { attributesOf, type Recipe, type Step, VGPR_FORM } from './plan.js';

const FORMAT = 'ms-schedule';
/**
 * Version 2 adds copies and aids, and 3 the pipeliner and orders of ours that are not renumbered. A file is written as the
 * first version that can hold it, which more releases can read.
 */
const VERSION = 3;

const number = z.int().nonnegative();
const recorded = z.object({
  fingerprint: z.string(),
  rematerialized: z.array(number).default([]),
  copies: z.array(z.object({ of: number, reader: number, afterMoves: number })).optional(),
  order: z.array(number),
});
const header = z.object({ format: z.literal(FORMAT), version: z.int().positive() });
const schema = header.extend({
  llvm: z.string(),
  cpu: z.string(),
  triple: z.string().optional(),
  fromText: z.boolean().optional(),
  tuneCpu: z.string().optional(),
  features: z.string().optional(),
  llcFlags: z.array(z.string()).default([]),
  functions: z.array(
    z
      .object({
        // The first release kept the mark that stops a name from being mangled.
        name: z.string().transform((name) => nameOf({ name })),
        cpu: z.string().optional(),
        fingerprint: z.string(),
        llvmScheduler: z
          .string()
          .regex(/^[\w-]+$/)
          .optional(),
        renumber: z.boolean().optional(),
        pipelined: z.boolean().optional(),
        vgprForm: z.boolean().optional(),
        adjust: z
          .object({ attributes: z.record(z.string(), z.string()).optional(), dropHints: z.boolean().optional() })
          .optional(),
        preRa: recorded.optional(),
        postRa: recorded.optional(),
      })
      .refine((it) => (it.llvmScheduler === undefined) !== (it.preRa === undefined), 'needs llvmScheduler or preRa'),
  ),
});

export type Saved = z.infer<typeof schema> & { readonly path: string };

export function formatSaved({ request, functions, fromText }: Subject, tuned: readonly TunedFunction[]): string {
  const recordedOf = (step: Step | undefined) => (step && 'recorded' in step ? step.recorded : undefined);
  const [{ cpu }] = functions.values();
  const entries = tuned.flatMap(({ name, best }) => {
    const { llvmScheduler, steps, aids }: Recipe = best.recipe;
    const [own, attributes] = [functions.get(name), attributesOf(aids)];
    // LLVM makes some functions itself, after the scheduler.
    if (own === undefined) return [];
    return {
      name,
      cpu: own.cpu === cpu ? undefined : own.cpu,
      fingerprint: own.fingerprint,
      renumber: aids?.renumber,
      pipelined: aids?.pipelined,
      vgprForm: aids?.accumulators === 'vgprs' || undefined,
      adjust: attributes || aids?.dropHints ? { attributes: attributes ?? {}, dropHints: aids?.dropHints } : undefined,
      llvmScheduler,
      preRa: recordedOf(steps?.['pre-ra']),
      postRa: recordedOf(steps?.['post-ra']),
    };
  });
  const { llvm, mtriple: triple, mtune: tuneCpu, mattr: features, llcFlags } = request;
  const versions = entries.map((it) =>
    it.pipelined || it.renumber === false ? 3 : it.renumber || it.adjust || it.vgprForm || it.preRa?.copies ? 2 : 1,
  );
  const saved = {
    format: FORMAT,
    version: Math.max(1, ...versions),
    llvm: llvm.version,
    triple,
    cpu,
    tuneCpu,
    features,
    llcFlags,
    fromText,
    functions: entries,
  };
  // Each list of numbers on one line.
  return `${JSON.stringify(saved, undefined, 2).replace(/\[[\d,\s]+\]/g, (list) => list.replace(/\s/g, ''))}\n`;
}

export function parseSaved(path: string, text: string): Saved {
  let json: unknown;
  try {
    // Comment lines are blanked, so that a position in a message still holds.
    json = JSON.parse(text.replace(/^[ \t]*(#|\/\/).*/gm, (comment) => ' '.repeat(comment.length)));
  } catch (error) {
    const position = /at position (\d+)/.exec(causeOf(error))?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}: this`;
    throw new InputError(`${path}${line} is not a saved schedule: ${causeOf(error)}`);
  }
  const version = header.safeParse(json).data?.version;
  if (version === undefined) throw new InputError(`${path} is not a saved schedule; 'ms tune --save' writes one`);
  if (version > VERSION) throw new InputError(`${path} is of version ${version}, and needs a newer ms`);
  const { data, error } = schema.safeParse(json);
  if (data) return { ...data, path };
  throw new InputError(`${path} is damaged at ${error.issues[0].path.join('.')}: ${error.issues[0].message}`);
}

export function readSaved(path: string): Saved {
  const text = onFile('read', path, () => new TextDecoder().decode(readFileSync(path)));
  rejectUtf16(path, text);
  return parseSaved(path, text);
}

/** The flags that a compile of the file's functions needs. */
export const flagsOf = ({ llcFlags, functions }: Saved): string[] => [
  ...llcFlags,
  ...(functions.some(({ vgprForm }) => vgprForm) ? [VGPR_FORM] : []),
];

/** Each function's name and recipe. `llvm` is the version of the LLVM that is to replay them. */
export function recipesOf(saved: Saved, llvm: string): [string, Recipe][] {
  const { path, fromText, tuneCpu, features, llcFlags } = saved;
  const settings = [
    saved.llvm !== llvm && `LLVM ${saved.llvm}`,
    tuneCpu && `--mtune ${tuneCpu}`,
    features && `--mattr ${features}`,
  ];
  const tunedWith = [...settings, ...llcFlags].filter(Boolean).join(' ');
  const flags = flagsOf(saved);
  const advice = `${tunedWith && `it was tuned with ${tunedWith}; `}tune it again`;
  return saved.functions.map((entry) => {
    const {
      name,
      cpu = saved.cpu,
      fingerprint,
      llvmScheduler,
      preRa,
      postRa,
      renumber,
      pipelined,
      vgprForm,
      adjust,
    } = entry;
    const attributes = adjust?.attributes;
    const aids: Aids | undefined = [renumber, pipelined, adjust, vgprForm].every((it) => it === undefined)
      ? undefined
      : {
          renumber,
          pipelined,
          dropHints: adjust?.dropHints,
          leastWaves: Number(attributes?.['amdgpu-waves-per-eu']) || undefined,
          accumulators: vgprForm ? 'vgprs' : attributes?.['amdgpu-agpr-alloc'] === '' ? 'agprs' : undefined,
        };
    const who = preRa
      ? {
          steps: {
            'pre-ra': { recorded: preRa, savedIn: path },
            'post-ra': postRa && { recorded: postRa, savedIn: path },
          },
        }
      : { llvmScheduler };
    return [name, { ...who, aids, saved: { path, cpu, fingerprint, attributes, flags, fromText, advice } }];
  });
}

/** For tuning to go on from. It throws unless every function is as it was when saved. */
export function startingPlan(path: string, { request, functions }: Subject): Plan {
  const recipes = new Map(recipesOf(readSaved(path), request.llvm.version));
  const entries = [...functions].map(([name, { fingerprint, cpu }]) => {
    const { saved, ...recipe } = recipes.get(name) ?? {};
    if (saved && saved.cpu !== cpu) throw new InputError(`${path} is for ${saved.cpu}, not ${cpu}`);
    if (saved?.fingerprint === fingerprint) return [name, recipe] as const;
    const problem = saved ? `has changed since ${path} was saved; ${saved.advice}` : `is not in ${path}`;
    throw new InputError(`${request.file}: function '${name}' ${problem}`);
  });
  return new Map(entries) as Plan;
}
