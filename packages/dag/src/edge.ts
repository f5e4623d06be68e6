/** A node of a graph: the index of its item. */
export type SUnit = number & { readonly __kind?: 'SUnit' };

/** An edge of a graph. Ids count up from 0 in the order of insertion and are never reused. */
export type Edge = number & { readonly __kind?: 'Edge' };

/** Why one node comes before another. */
export enum EdgeKind {
  /** The successor reads what the predecessor writes. */
  data = 0,
  /** The successor overwrites what the predecessor reads. */
  anti = 1,
  /** Both write the same register. */
  output = 2,
  /** One of the two has an effect that nothing like the other may cross. */
  barrier = 3,
  /** The two may touch the same memory. */
  memory = 4,
  /** Binding, but only a heuristic wants it. */
  artificial = 5,
  /** A preference that a schedule may break. */
  weak = 6,
  /** A weak edge that asks for the two to be adjacent. */
  cluster = 7,
}

/** The name of a kind, such as `anti`. */
export function edgeKindName(kind: EdgeKind): keyof typeof EdgeKind {
  return EdgeKind[kind] as keyof typeof EdgeKind;
}
