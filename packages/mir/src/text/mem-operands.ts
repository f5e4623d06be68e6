import type { IrFunction } from '../ir/function.js';
import type { MemOperand } from '../model.js';
import * as Char from './chars.js';
import type { Frame } from './frame.js';
import type { Scanner } from './scanner.js';

type Draft = { -readonly [Key in keyof MemOperand]: MemOperand[Key] };

const NO_FLAGS: readonly string[] = [];
const ORDERINGS = new Set(['unordered', 'monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst']);
const PLAIN_PSEUDOS = new Set(['stack', 'got', 'jump-table', 'constant-pool']);

/** Reads the accesses that follow `::`. */
export class MemOperandReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly frame: Frame,
    private readonly ir: IrFunction,
  ) {}

  readList(): MemOperand[] {
    const list = [this.read()];
    while (this.scanner.accept(Char.COMMA)) list.push(this.read());
    return list;
  }

  private read(): MemOperand {
    const { scanner } = this;
    const access: Draft = {
      isLoad: false,
      isStore: false,
      isVolatile: false,
      isInvariant: false,
      isDereferenceable: false,
      isOrdered: false,
      isNonTemporal: false,
      ordering: '',
      syncScope: '',
      targetFlags: NO_FLAGS,
      align: 0,
      size: undefined,
      offset: 0,
      addressSpace: -1,
      value: undefined,
      pseudo: undefined,
      tbaa: undefined,
      aliasScopes: undefined,
      noaliasScopes: undefined,
    };
    scanner.expect(Char.OPEN_PAREN);
    this.readKindAndSize(access);
    if (scanner.peek() !== Char.COMMA && scanner.char !== Char.CLOSE_PAREN) this.readPointer(access);
    while (scanner.accept(Char.COMMA)) this.readAttribute(access);
    scanner.expect(Char.CLOSE_PAREN);

    if (access.addressSpace < 0) access.addressSpace = access.value?.addressSpace ?? 0;
    if (access.align === 0) access.align = access.size ? 2 ** (32 - Math.clz32(access.size - 1)) : 1;
    if (access.offset !== 0) access.align = Math.min(access.align, (access.offset & -access.offset) >>> 0 || 2 ** 32);
    access.isOrdered = access.isVolatile || (access.ordering !== '' && access.ordering !== 'unordered');
    return access;
  }

  private readKindAndSize(access: Draft): void {
    const { scanner } = this;
    let targetFlags: string[] | undefined;
    for (;;) {
      const code = scanner.peek();
      const hasKind = access.isLoad || access.isStore;
      if (code === Char.QUOTE) {
        targetFlags ??= [];
        targetFlags.push(scanner.delimited());
        access.targetFlags = targetFlags;
      } else if (hasKind && code === Char.OPEN_PAREN) access.size = this.readTypeSize();
      else if (hasKind && Char.isDigit(code)) access.size = scanner.unsigned();
      else if (!this.readKeyword(access, hasKind)) return;
      if (hasKind && (code === Char.OPEN_PAREN || Char.isDigit(code))) return;
    }
  }

  /** False once the size has been read. */
  private readKeyword(access: Draft, hasKind: boolean): boolean {
    const { scanner } = this;
    const start = scanner.pos;
    const word = scanner.word().text;
    if (word === 'load') access.isLoad = true;
    else if (word === 'store') access.isStore = true;
    else if (word === 'volatile') access.isVolatile = true;
    else if (word === 'invariant') access.isInvariant = true;
    else if (word === 'dereferenceable') access.isDereferenceable = true;
    else if (word === 'non-temporal') access.isNonTemporal = true;
    else if (hasKind && word === 'unknown-size') return false;
    else if (ORDERINGS.has(word)) access.ordering ||= word;
    else if (word === 'syncscope') {
      scanner.expect(Char.OPEN_PAREN);
      access.syncScope = scanner.name();
      scanner.expect(Char.CLOSE_PAREN);
    } else {
      scanner.pos = start;
      scanner.expected(hasKind ? 'the size of the access, such as (s32)' : "'load' or 'store'");
    }
    return true;
  }

  /** In bytes, from `(s32)`, `(p1)` or `(<4 x s16>)`; a scalable vector's is unknown. */
  private readTypeSize(): number | undefined {
    const { scanner } = this;
    scanner.pos++;
    const isVector = scanner.accept(Char.LESS);
    const isScalable = isVector && scanner.acceptText('vscale x ');
    const count = isVector ? scanner.unsigned() : 1;
    if (isVector && !scanner.acceptText(' x ')) scanner.expected("' x '");
    const isPointer = scanner.acceptText('p');
    if (!isPointer && !scanner.acceptText('s')) scanner.expected('a type such as s32 or p0');
    const bits = isPointer ? this.ir.module.layout.pointerBits(scanner.unsigned()) : scanner.unsigned();
    if (isVector) scanner.expect(Char.GREATER);
    scanner.expect(Char.CLOSE_PAREN);
    return isScalable ? undefined : Math.ceil((count * bits) / 8);
  }

  private readPointer(access: Draft): void {
    const { scanner, frame, ir } = this;
    const preposition = access.isLoad ? (access.isStore ? 'on' : 'from') : 'into';
    if (!scanner.acceptText(preposition)) scanner.expected(`'${preposition}'`);
    const code = scanner.peek();
    if (scanner.acceptText('%ir.')) {
      // LLVM prints `<badref>` for a value that has been deleted.
      if (!scanner.acceptText('<badref>')) {
        const name = scanner.name();
        access.value = ir.local(name) ?? scanner.fail(`%ir.${name} is not a value of the IR function @${ir.name}`);
      }
    } else if (scanner.accept(Char.AT)) access.value = ir.module.global(scanner.name());
    else if (code === Char.BACKTICK) access.value = ir.module.constant(scanner.delimited());
    else {
      const index = frame.readIndex(scanner);
      if (index !== undefined) access.pseudo = frame.object(index)?.pseudo;
      else if (!scanner.acceptText('unknown-address')) access.pseudo = frame.pseudo(this.readPseudoName());
    }
    access.offset = scanner.offset();
  }

  private readPseudoName(): string {
    const { scanner } = this;
    const start = scanner.pos;
    const word = scanner.word().text;
    if (PLAIN_PSEUDOS.has(word)) return word;
    if (word === 'call-entry' || word === 'custom') {
      const sigil = scanner.accept(Char.AT) ? '@' : scanner.accept(Char.AMPERSAND) ? '&' : '';
      return `${word} ${sigil}${scanner.name()}`;
    }
    scanner.pos = start;
    return scanner.expected('an address such as %ir.p, %stack.0 or @g');
  }

  private readAttribute(access: Draft): void {
    const { scanner, ir } = this;
    const isMetadata = scanner.accept(Char.BANG);
    const start = scanner.pos;
    const word = scanner.word().text;
    if (isMetadata) {
      const reference = scanner.metadata();
      if (word === 'tbaa') access.tbaa = ir.metadata.get(reference);
      else if (word === 'alias.scope') access.aliasScopes = ir.metadata.get(reference);
      else if (word === 'noalias') access.noaliasScopes = ir.metadata.get(reference);
      return;
    }
    scanner.peek();
    if (word === 'addrspace') access.addressSpace = scanner.unsigned();
    else if (word === 'align' || word === 'basealign') access.align = scanner.unsigned();
    else {
      scanner.pos = start;
      scanner.expected("'align', 'basealign', 'addrspace' or metadata such as '!tbaa'");
    }
  }
}
