import { MAX_IR_NESTING } from './tokens.js';
import type { IrMetadata } from './values.js';

/** A node, a string, an integer, or undefined for anything else. */
export type MetadataOperand = MetadataNode | string | bigint | undefined;

const OPERAND = /!"([^"]*)"|i\d+ (-?\d{1,400})|(![\w.]+)|([^\s,][^,]*)/g;
const TUPLE = /^(?:distinct\s*)?!\{(.*)\}/;

/** A node, whose text is read only when something asks about it. */
export class MetadataNode implements IrMetadata {
  private parsed: readonly MetadataOperand[] | undefined;
  private representative: MetadataNode | undefined;

  constructor(
    readonly text: string,
    private readonly table: MetadataTable,
    readonly id: number,
  ) {}

  /** Of a tuple. Nodes with equal contents are one node, as in LLVM, unless they are `distinct`. */
  get operands(): readonly MetadataOperand[] {
    return this.operandsAt(0);
  }

  private operandsAt(depth: number): readonly MetadataOperand[] {
    if (this.parsed) return this.parsed;
    const inside = TUPLE.exec(this.text)?.[1] ?? '';
    // Nodes written in place inside others are not followed, and a node with one says nothing.
    const matches = /!\{|![\w.]+\(/.test(inside) ? [] : [...inside.matchAll(OPERAND)];
    this.parsed = matches.map(([, string, integer, reference]) => {
      if (reference !== undefined) return this.table.get(reference).unique(depth + 1);
      return integer === undefined ? string : BigInt(integer);
    });
    return this.parsed;
  }

  private unique(depth: number): MetadataNode {
    if (this.representative) return this.representative;
    // Set first, so that a node that refers to itself ends the recursion.
    this.representative = this;
    if (depth > MAX_IR_NESTING || !this.text.startsWith('!{')) return this;
    const parts = this.operandsAt(depth).map((it) => (typeof it === 'object' ? `!${it.id}` : `${typeof it} ${it}`));
    if (parts.length > 0) this.representative = this.table.unique(parts.join('\n'), this);
    return this.representative;
  }

  /** The value after `name:` in a node such as `!DILocation(line: 3, scope: !7)`. */
  field(name: string): string | undefined {
    return new RegExp(`[(,]\\s*${name}: ("[^"]*"|[^,)]*)`).exec(this.text)?.[1];
  }
}

/** The numbered metadata of a module, or that of a machine function on top of its module's. */
export class MetadataTable {
  private readonly texts = new Map<string, string>();
  private readonly nodes = new Map<string, MetadataNode>();
  private readonly root: MetadataTable;
  private readonly byContents = new Map<string, MetadataNode>();
  private nodeCount = 0;

  constructor(private readonly parent?: MetadataTable) {
    this.root = parent ?? this;
  }

  /** Adds a line of the form `!7 = !{…}`. */
  define(line: string): void {
    const equals = line.indexOf('=');
    if (equals > 0) this.texts.set(line.slice(0, equals).trimEnd(), line.slice(equals + 1).trim());
  }

  /** `reference` is `!7`, or a node written in place. */
  get(reference: string): MetadataNode {
    let node = this.nodes.get(reference);
    if (node === undefined) {
      const text = this.texts.get(reference) ?? (/[({]/.test(reference) ? reference : undefined);
      node =
        text === undefined && this.parent
          ? this.parent.get(reference)
          : new MetadataNode(text ?? '', this, this.root.nodeCount++);
      this.nodes.set(reference, node);
    }
    return node;
  }

  unique(contents: string, node: MetadataNode): MetadataNode {
    const known = this.root.byContents.get(contents);
    if (known === undefined) this.root.byContents.set(contents, node);
    return known ?? node;
  }
}
