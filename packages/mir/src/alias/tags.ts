import type { MetadataNode, MetadataOperand } from '../ir/metadata.js';

// What the front end promised about two accesses: alias scopes, and types (TBAA).

/** No type tree is this deep, unless it is a cycle. */
const MAX_TYPE_DEPTH = 1000;

function asNode(operand: MetadataOperand): MetadataNode | undefined {
  return typeof operand === 'object' ? operand : undefined;
}

/** Whether, in some domain, `noalias` lists every one of the `scopes` that an access is in. */
export function scopesExclude(scopes: MetadataNode, noalias: MetadataNode): boolean {
  const covered = new Map<MetadataNode, boolean>();
  for (const scope of scopes.operands) {
    const domain = asNode(asNode(scope)?.operands[1]);
    if (domain) covered.set(domain, covered.get(domain) !== false && noalias.operands.includes(scope));
  }
  return [...covered.values()].includes(true);
}

/** An access of type `access` at `offset` bytes into an object of type `base`. */
interface Tag {
  readonly base: MetadataNode;
  readonly access: MetadataNode;
  readonly offset: bigint;
}

/** Only the format that clang writes by default, in which a type starts with its name. */
function readTag({ operands: [base, access, offset] }: MetadataNode): Tag | undefined {
  if (typeof base !== 'object' || typeof access !== 'object' || typeof offset !== 'bigint') return undefined;
  return typeof access.operands[0] === 'string' ? { base, access, offset } : undefined;
}

function ancestry(type: MetadataNode): MetadataNode[] {
  const path: MetadataNode[] = [];
  for (
    let node: MetadataNode | undefined = type;
    node && path.length < MAX_TYPE_DEPTH;
    node = asNode(node.operands[1])
  ) {
    path.push(node);
  }
  return path;
}

/** Whether `inner` overlaps `outer`, if its base type is met on the way from `outer`'s to the root; else undefined. */
function overlapWithin(outer: Tag, inner: Tag, commonType: MetadataNode): boolean | undefined {
  if (outer.base === outer.access && outer.access === commonType) return true;
  let type: MetadataNode | undefined = outer.base;
  let offset = outer.offset;
  for (let depth = 0; type; depth++) {
    if (type.text === '' || depth > MAX_TYPE_DEPTH) return true;
    if (type === inner.base) return offset === inner.offset || type === outer.access || inner.base === inner.access;
    // After its name, a type lists (type, offset) pairs: its fields or, for a scalar, its parent.
    const fields: readonly MetadataOperand[] = type.operands;
    const startOf = (field: number) => (typeof fields[field + 1] === 'bigint' ? (fields[field + 1] as bigint) : 0n);
    let field = 1;
    while (field + 2 < fields.length && startOf(field + 2) <= offset) field += 2;
    offset -= startOf(field);
    type = asNode(fields[field]);
  }
  return undefined;
}

/** Whether the source language forbids accesses with these `!tbaa` tags to overlap. */
export function typesExclude(first: MetadataNode, second: MetadataNode): boolean {
  const [a, b] = [readTag(first), readTag(second)];
  if (!a || !b) return false;
  const ancestors = new Set(ancestry(a.access));
  const commonType = ancestry(b.access).find((type) => ancestors.has(type));
  if (!commonType) return false;
  return !(overlapWithin(a, b, commonType) ?? overlapWithin(b, a, commonType) ?? false);
}
