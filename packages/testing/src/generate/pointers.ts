// The pointers of generated functions: what the IR says of each, and where it really points in one run.

/** `own` is a `noalias` argument, and the two `shared` ones may overlap. The last three are computed from those. */
export type Place = 'own' | 'shared' | 'shared2' | 'unknown' | 'local' | 'constant' | 'ahead' | 'indexed' | 'either';

/** Those in the memory that all processors have. */
export const GLOBAL: readonly Place[] = ['shared', 'own', 'shared2', 'unknown', 'ahead', 'indexed', 'either'];

const STEP_BYTES = 8;

/** For each computed pointer: the arguments that it needs, and its IR for a type of pointer. */
const DERIVED: Partial<Record<Place, { readonly from: readonly Place[]; ir(type: string): string }>> = {
  ahead: { from: ['own'], ir: (type) => `getelementptr inbounds i8, ${type} %own, i64 ${STEP_BYTES}` },
  indexed: { from: ['own'], ir: (type) => `getelementptr i8, ${type} %own, i64 %index` },
  either: { from: ['own', 'shared'], ir: (type) => `select i1 %choice, ${type} %own, ${type} %shared` },
};

/** The IR function that MIR with these places refers to. */
export function irFunction(places: readonly Place[], spaceOf: (place: Place) => number, attributes: string): string[] {
  const typeOf = (place: Place): string => (spaceOf(place) === 0 ? 'ptr' : `ptr addrspace(${spaceOf(place)})`);
  const pointers = [...new Set(places.flatMap((place) => DERIVED[place]?.from ?? place))];
  const body = places.flatMap((place) => (DERIVED[place] ? `%${place} = ${DERIVED[place].ir(typeOf(place))}` : []));
  const parameters = [
    ...pointers.map((place) => `${typeOf(place)}${place === 'own' ? ' noalias' : ''} %${place}`),
    ...(body.length > 0 ? ['i64 %index', 'i1 %choice'] : []),
  ];
  return [
    `define void @f(${parameters.join(', ')}) ${attributes}{`,
    ...[...body, 'ret void'].map((line) => `  ${line}`),
    '}',
  ];
}

/** `name` is that of an IR value, if the access has one. What the IR leaves open is drawn from `seed`. */
export function targetOf(name: string | undefined, seed: number): { isOwn: boolean; offset: number } {
  const [isOwn, isAhead] = [(seed & 1) !== 0, (seed & 2) !== 0];
  const offsets: Record<string, number> = { '%ahead': 1, '%indexed': +isAhead, '%shared2': +isAhead };
  return {
    isOwn: name === undefined || name === '%either' ? isOwn : ['%own', '%ahead', '%indexed'].includes(name),
    offset: STEP_BYTES * (offsets[name ?? ''] ?? 0),
  };
}
