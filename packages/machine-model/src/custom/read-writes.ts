import type { ProcResource, ResourceUse, SchedClass, TimingVariant } from '../sched-model.js';
import { find, mistake } from './check-shape.js';
import type { MachineModel, PredicateInstr, ReadAdvance, SchedVariant, WriteRes } from './definition.js';
import { chargeGroups, indexByName } from './resources.js';

/** LLVM's numbers for writes fit in 16 bits, so these never match a built-in's forwarding rule. */
const FIRST_WRITE_ID = 0x10000;
/** The ways in which the variants in one list may combine. */
const MAX_COMBINATIONS = 256;

interface Write extends Required<Omit<WriteRes, 'resources'>> {
  readonly name: string;
  readonly id: number;
  readonly uses: readonly ResourceUse[];
}

interface Read {
  readonly name: string;
  readonly cycles: number;
  /** 0 stands for any. */
  readonly writeIds: readonly number[];
}

/** What a name stands for when all of `predicates` hold. */
interface Choice {
  readonly predicates: readonly string[];
  readonly parts: readonly (Write | Read)[];
}

const isVariant = (entry: object): entry is SchedVariant => 'variants' in entry && entry.variants !== undefined;

function toSchedClass(parts: Choice['parts'], resources: readonly ProcResource[]): SchedClass {
  const writes = parts.filter((part) => 'id' in part);
  const reads = parts.filter((part) => 'cycles' in part);
  return {
    name: parts.map(({ name }) => name).join('_'),
    microOps: writes.reduce((sum, write) => sum + write.microOps, 0),
    beginsGroup: writes.some((write) => write.beginsGroup),
    endsGroup: writes.some((write) => write.endsGroup),
    writes: writes.map(({ latency, id }) => ({ latency, write: id })),
    readAdvances: reads.flatMap(({ cycles, writeIds }, use) =>
      cycles === 0 ? [] : writeIds.map((write) => ({ use, write, cycles })),
    ),
    resources: chargeGroups(
      resources,
      writes.flatMap((write) => write.uses),
    ),
  };
}

/** Checks every `SchedWrite` and `SchedRead` of a model, and returns what turns a list of their names into timing. */
export function compileReadWrites(
  model: MachineModel,
  resources: readonly ProcResource[],
): (path: string, rw: readonly string[]) => TimingVariant[] {
  const resourceIndices = indexByName(resources);
  const predicates = new Map(Object.entries(model.predicates ?? {}));

  function write(path: string, name: string, id: number, entry: WriteRes): Write {
    const { latency = 1, microOps = 1, beginsGroup = false, endsGroup = false } = entry;
    const uses = (entry.resources ?? []).map((given, index): ResourceUse => {
      const {
        resource,
        acquireAt = 0,
        releaseAt,
      } = typeof given === 'string' ? { resource: given, releaseAt: 1 } : given;
      const at = `${path}.resources[${index}]`;
      if (releaseAt < acquireAt) throw mistake(model, at, '`releaseAt` comes before `acquireAt`');
      return { resource: find(model, at, 'resource', resourceIndices, resource), acquireAt, releaseAt };
    });
    return { name, id, latency, microOps, beginsGroup, endsGroup, uses };
  }

  /** Compiles one table. Its variants choose among its plain entries, which are returned apart. */
  function compile<Entry extends object, Part extends Write | Read>(
    table: 'schedWrites' | 'schedReads',
    entries: Readonly<Record<string, Entry | SchedVariant>>,
    compilePlain: (path: string, name: string, entry: Entry, index: number) => Part,
  ): { plain: Map<string, Part>; all: Map<string, Choice[]> } {
    const plain = new Map<string, Part>();
    for (const [name, entry] of Object.entries(entries)) {
      if (!isVariant(entry)) plain.set(name, compilePlain(`${table}.${name}`, name, entry, plain.size));
    }
    const choicesOf = (name: string, { variants }: SchedVariant): Choice[] =>
      variants.map(({ when, use }, index) => {
        const path = `${table}.${name}.variants[${index}]`;
        if ((when === undefined) !== (index === variants.length - 1)) {
          throw mistake(model, path, 'the last variant, and no other, must be without `when`');
        }
        if (when !== undefined) find(model, `${path}.when`, 'predicate', predicates, when);
        const part = find(model, `${path}.use`, `plain entry of ${table} called`, plain, use);
        return { predicates: when === undefined ? [] : [when], parts: [part] };
      });
    const all = new Map<string, Choice[]>();
    for (const [name, entry] of Object.entries(entries)) {
      all.set(name, isVariant(entry) ? choicesOf(name, entry) : [{ predicates: [], parts: [plain.get(name) as Part] }]);
    }
    return { plain, all };
  }

  const writes = compile<WriteRes, Write>('schedWrites', model.schedWrites ?? {}, (path, name, entry, index) =>
    write(path, name, FIRST_WRITE_ID + index, entry),
  );
  const ownReads = { ReadDefault: { cycles: 0 }, ...model.schedReads };
  const reads = compile<ReadAdvance, Read>('schedReads', ownReads, (path, name, entry) => {
    if (writes.all.has(name)) throw mistake(model, path, 'a SchedWrite has this name too');
    const idOf = (producer: string, index: number): number =>
      find(model, `${path}.writes[${index}]`, 'plain SchedWrite', writes.plain, producer).id;
    return { name, cycles: entry.cycles, writeIds: entry.writes?.length ? entry.writes.map(idOf) : [0] };
  });
  const everything = new Map([...writes.all, ...reads.all]);

  function holds(name: string, instr: PredicateInstr): boolean {
    try {
      return Boolean(predicates.get(name)?.(instr));
    } catch (error) {
      throw mistake(model, `predicates.${name}`, `failed on ${instr.opcode}: ${String(error)}`);
    }
  }

  return (path, rw) => {
    // In this order, the first combination whose predicates all hold takes the first true choice of every name.
    let combinations: Choice[] = [{ predicates: [], parts: [] }];
    for (const [index, name] of rw.entries()) {
      const choices = find(model, `${path}[${index}]`, 'SchedWrite or SchedRead', everything, name);
      combinations = combinations.flatMap((before) =>
        choices.map((choice) => ({
          predicates: [...new Set([...before.predicates, ...choice.predicates])],
          parts: [...before.parts, ...choice.parts],
        })),
      );
      if (combinations.length > MAX_COMBINATIONS) {
        throw mistake(model, path, `its variants combine in more than ${MAX_COMBINATIONS} ways`);
      }
    }
    return combinations.map(({ predicates: names, parts }) => ({
      predicate: names.join(' and ') || undefined,
      test: (instr) => names.every((name) => holds(name, instr)),
      schedClass: toSchedClass(parts, resources),
    }));
  };
}
