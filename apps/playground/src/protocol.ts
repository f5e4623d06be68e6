// What the page asks of the engine, which runs in a sandbox, and what it gets back.
import type { PageData } from '@ms/report/internal';
import type { OptionSpec } from '@ms/scheduler';
import type { Choices, Edits } from './session.js';

export interface Job extends Choices {
  readonly name: string;
  readonly text: string;
  /** The module of an invented processor. */
  readonly model?: string;
}

/** What there is to choose from for this code. It is filled in as far as the code can be read. */
export interface About {
  kind?: 'mir' | 'assembly';
  functions?: readonly string[];
  function?: string;
  cpu?: string;
  processors?: readonly string[];
  /** Only on a GPU. */
  devices?: readonly string[];
  strategies?: readonly (readonly [name: string, summary: string])[];
  parts?: Parts;
  /** The built-in strategy with its changes, as a module for `--strategy`. */
  code?: string;
}

export interface Part {
  readonly name: string;
  readonly isOn: boolean;
  readonly summary?: string;
  /** Of a heuristic: how many picks it decided. */
  readonly picks?: number;
}

export type PartKind = 'heuristic' | 'mutation' | 'stage';

export interface Parts extends Readonly<Record<PartKind, readonly Part[]>> {
  readonly name: string;
  readonly options: Readonly<Record<string, OptionSpec>>;
}

export interface Figure {
  readonly name: string;
  readonly value: number;
  readonly isHigherBetter?: boolean;
}

export interface Failure {
  readonly message: string;
  /** In the editor's text, from 1. */
  readonly line?: number;
}

export interface Picture {
  readonly page: PageData;
  readonly figures: Readonly<Record<'current' | 'pinned', readonly Figure[]>>;
  /** The line that the instruction which moved last now has. */
  readonly followed?: number;
  /** The proof of a move takes longer than all the rest, so it is asked for once the moves pause. */
  readonly isUnproved?: boolean;
}

/** An instruction that stops a move. */
export interface Stop {
  readonly line: number;
  readonly why: string;
}

/** An instruction among those of its region or block. Lines are those on show. */
export interface Surroundings {
  readonly unit: number;
  /** Its line before any move. */
  readonly id: number;
  readonly lines: readonly number[];
  /** Indices into `lines`: its own, and the first and last that it may have. */
  readonly at: number;
  readonly first: number;
  readonly last: number;
  readonly above?: Stop;
  readonly below?: Stop;
  /** Its nearest neighbours in the graph, in layers from the top. One layer is itself alone. */
  readonly layers: readonly (readonly number[])[];
  readonly edges: readonly {
    readonly from: number;
    readonly to: number;
    readonly why: string;
    readonly isData: boolean;
  }[];
  /** How many edges it has in all, into it and out of it. */
  readonly degree: readonly [number, number];
}

export interface Queue {
  readonly zone: string;
  readonly entries: readonly {
    readonly line: number;
    readonly state: 'picked' | 'ready' | 'pending';
    readonly note: string;
  }[];
}

/** One step of the picking loop. */
export interface PickStep {
  /** The attempts at the region, in words. */
  readonly attempts: readonly string[];
  readonly attempt: number;
  readonly steps: number;
  /** From 0. The rest is absent if the attempt has no picks. */
  readonly step: number;
  readonly line?: number;
  readonly verdict?: string;
  readonly queues?: readonly Queue[];
  /** The lines that were placed before. */
  readonly placed?: readonly number[];
}

/** A step by its number, or the one that places a line. */
export interface PickQuery {
  readonly region: number;
  readonly attempt?: number;
  readonly step?: number;
  readonly line?: number;
}

/** One function of MIR or assembly. */
export interface Subject {
  picture(proves?: boolean): Picture;
  /** A string says why it cannot move. */
  surroundings(line: number, region: number): Surroundings | string;
  pick(query: PickQuery): PickStep;
  /** The whole file in the current version, checked. */
  result(): string;
  search(effort: number): { readonly found: Edits['found']; readonly figures: readonly Figure[] };
}

export type Request = {
  [Name in keyof Subject]: { job: Job; name: Name; args: Parameters<Subject[Name]> };
}[keyof Subject];

export interface Answer<Name extends keyof Subject = keyof Subject> {
  readonly about: About;
  readonly value?: ReturnType<Subject[Name]>;
  readonly failure?: Failure;
}

/** The engine has no network, so it asks the page for the tables of a processor. */
export type ToEngine = { readonly request: Request } | { readonly table: string; readonly json?: string };
export type FromEngine = { readonly answer: Answer } | { readonly table: string };
