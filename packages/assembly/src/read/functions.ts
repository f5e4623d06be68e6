// Finds the functions of a listing and their blocks, by following the flow of control.
import { AssemblyError } from '../error.js';
import { BRANCH, END, Flow, JUMP } from './flow.js';
import { ASSEMBLY_LIMITS } from './lines.js';
import type { Listing, Statement } from './listing.js';

/** Statements that run one after another. A call does not end a block. */
export interface AssemblyBlock {
  readonly line: number;
  readonly statements: readonly Statement[];
  /** Indices of blocks. The one that it falls into comes first. */
  readonly successors: readonly number[];
}

/** Something that the blocks of a function do not show. What is said of such a function may be incomplete. */
export interface Gap {
  /**
   * - `unreached`: code that no known path leads to. It is in no block.
   * - `indirect-jump`: a jump to an address that is not known. Its block has no successor.
   * - `no-label`: a branch out of a snippet.
   * - `words`: data on a path, which was not decoded. It is in its block.
   */
  readonly kind: 'unreached' | 'indirect-jump' | 'no-label' | 'words';
  readonly line: number;
  /** How many statements, from that line on. */
  readonly count: number;
  /** Without the file and the line. */
  readonly message: string;
}

export interface FunctionFlow {
  readonly name: string;
  /** False for a function that is called. */
  readonly isKernel: boolean;
  /** Code with neither an end nor a loop is taken for the body of one: its last block leads to its first. */
  readonly isBareLoop: boolean;
  /** The entry first, then in the order of the file. */
  readonly blocks: readonly AssemblyBlock[];
  readonly gaps: readonly Gap[];
  /** The statements that no path reaches and that only fill space, such as `s_nop` after the end. */
  readonly padding: number;
  /** For a routine inside another function, that function's name. It runs in the same registers. */
  readonly owner: string | undefined;
}

interface Found extends FunctionFlow {
  readonly entry: number;
  readonly gaps: Gap[];
  padding: number;
}

const UNNAMED = '(unnamed)';
/** A label that an assembler keeps to itself, or that a disassembler made up. */
const LOCAL = /^(\.L|_?L\d+$|\d+$|label_|BB\d)/;
/** What does nothing that could matter even if a path led to it, and the zeros that a linker puts between functions. */
const isFiller = ({ mnemonic, comment }: Statement): boolean =>
  /^s_(nop|code_end|endpgm)$/.test(mnemonic) || /: 0{8}$/.test(comment);
const RETURN_ADDRESS = 's[30:31]';
/** Hardware that preloads a kernel's arguments starts it this many bytes in. */
const PRELOAD_ENTRY = 256;

class FunctionFinder {
  private readonly statements: readonly Statement[];
  private readonly flow: Flow;
  private readonly isReached: Uint8Array;
  /** The places that are called, or whose address is taken, with the function that does so. */
  private readonly called = new Map<number, string>();
  private walked = 0;

  constructor(
    private readonly listing: Listing,
    private readonly file: string,
  ) {
    this.statements = listing.statements;
    this.flow = new Flow(listing, file);
    this.isReached = new Uint8Array(this.statements.length);
  }

  /** A function starts where a directive says, at the top, or at a label that nothing before it reaches. */
  find(): Found[] {
    const { statements, listing, isReached } = this;
    const found: Found[] = [];
    const firstDeclared = statements.findIndex((_, at) => this.declaredAt(at) !== undefined);
    const isWork = (statement: Statement): boolean => statement.mnemonic[0] !== '.' && !isFiller(statement);
    statements.forEach(({ labels }, at) => {
      if (at > 0 && labels.length === 0) return;
      const declared = this.declaredAt(at);
      const label = labels.find(({ name }) => !LOCAL.test(name))?.name;
      const mayBeUndeclared = listing.functions.size === 0 || statements[at].address !== undefined;
      const isUndeclared = mayBeUndeclared && label !== undefined && !isReached[at] && !this.called.has(at);
      const isTop = at === 0 && (firstDeclared < 0 || statements.slice(0, firstDeclared).some(isWork));
      if (declared !== undefined || isTop || isUndeclared)
        found.push(this.functionAt(at, declared ?? label ?? UNNAMED));
    });
    for (const [at, owner] of this.called) {
      const name = statements[at].labels[0]?.name ?? `${owner}:${statements[at].line}`;
      if (!isReached[at]) found.push(this.functionAt(at, name, owner));
    }
    found.sort((a, b) => a.entry - b.entry);
    this.addUnreached(found.filter(({ owner }) => owner === undefined));
    return found;
  }

  private tooLarge(entry: number, name: string): AssemblyError {
    const { instructions, lines } = ASSEMBLY_LIMITS;
    const limit = `${instructions} instructions in a function, and ${lines} in all`;
    return new AssemblyError(`${this.file}:${this.statements[entry].line}: ${name} goes past the limit of ${limit}`);
  }

  private declaredAt(at: number): string | undefined {
    const { functions, descriptors } = this.listing;
    const { labels } = this.statements[at];
    if (labels.length === 0) return undefined;
    return (labels.find(({ name }) => descriptors.has(name)) ?? labels.findLast(({ name }) => functions.has(name)))
      ?.name;
  }

  /** The places that can follow one. */
  private follow(at: number, name: string, owner: string | undefined, gaps: Gap[]): number[] {
    const { statements, flow } = this;
    const { mnemonic, operands, line } = statements[at];
    const next = at + 1 < statements.length && this.declaredAt(at + 1) === undefined ? [at + 1] : [];
    if (mnemonic[0] === '.') {
      const last = gaps.at(-1);
      const isRun = last?.kind === 'words' && statements[at - last.count].line === last.line;
      const message = `${mnemonic} stands among the instructions of ${name}, and is not decoded`;
      if (isRun) gaps[gaps.length - 1] = { ...last, count: last.count + 1 };
      else gaps.push({ kind: 'words', line, count: 1, message });
    }
    if (mnemonic[0] !== 's') return next;
    if (END.test(mnemonic)) return [];
    if (BRANCH.test(mnemonic)) {
      const place = flow.target(at);
      const target = place === undefined || (this.declaredAt(place) ?? name) !== name ? undefined : place;
      const message = `this branch goes to '${operands}', which is not in the file`;
      if (place === undefined && !flow.leaves(at)) gaps.push({ kind: 'no-label', line, count: 1, message });
      return [...new Set([...(mnemonic === 's_branch' ? [] : next), ...(target === undefined ? [] : [target])])];
    }
    if (JUMP.test(mnemonic)) {
      const target = flow.farTarget(at);
      const isTailCall =
        target === undefined ? statements[at - 1]?.operands.includes('@rel') : this.declaredAt(target) !== undefined;
      if (target !== undefined && !isTailCall) return [target];
      const isReturn = owner !== undefined || (operands === RETURN_ADDRESS && !this.listing.descriptors.has(name));
      const message = `${name} jumps to an address in ${operands}, so what follows is not known`;
      if (!isReturn && !isTailCall) gaps.push({ kind: 'indirect-jump', line, count: 1, message });
      return [];
    }
    const callee = mnemonic.startsWith('s_call') ? flow.target(at) : flow.addressTakenAt(at);
    if (callee !== undefined && !this.called.has(callee)) this.called.set(callee, owner ?? name);
    return next;
  }

  private functionAt(entry: number, name: string, owner?: string): Found {
    const { statements, listing } = this;
    const gaps: Gap[] = [];
    const starts = new Set([entry]);
    /** The successors of the places that do not simply lead to the next. */
    const exits = new Map<number, number[]>();
    const seen = new Set<number>();
    const walk = (from: number): void => {
      for (const work = [from]; work.length > 0; ) {
        const at = work.pop() as number;
        if (seen.has(at)) continue;
        seen.add(at);
        this.isReached[at] = 1;
        // Functions may share their code, which then counts for each.
        if (seen.size > ASSEMBLY_LIMITS.instructions || ++this.walked > ASSEMBLY_LIMITS.lines)
          throw this.tooLarge(entry, name);
        const nexts = this.follow(at, name, owner, gaps);
        if (nexts.length !== 1 || nexts[0] !== at + 1 || BRANCH.test(statements[at].mnemonic)) {
          exits.set(at, nexts);
          for (const next of nexts) starts.add(next);
        }
        work.push(...nexts.toReversed());
      }
    };
    walk(entry);
    const preloaded = this.preloadEntry(entry, name);
    if (preloaded !== undefined && !seen.has(preloaded)) {
      walk(preloaded);
      exits.set(entry, [...(exits.get(entry) ?? [entry + 1]), preloaded]);
      for (const next of exits.get(entry) ?? []) starts.add(next);
    }

    const firsts = [...starts].sort((a, b) => Number(b === entry) - Number(a === entry) || a - b);
    const indices = new Map(firsts.map((at, index) => [at, index]));
    const blocks = firsts.map((first) => {
      let last = first;
      while (!exits.has(last) && !starts.has(last + 1)) last++;
      return {
        line: statements[first].labels.at(-1)?.line ?? statements[first].line,
        statements: statements.slice(first, last + 1),
        successors: (exits.get(last) ?? [last + 1]).map((next) => indices.get(next) as number),
      };
    });
    const lasts = [...exits.keys()].map((at) => statements[at].mnemonic);
    const hasEnd = lasts.some((mnemonic) => END.test(mnemonic) || JUMP.test(mnemonic));
    const lost = gaps.find(({ kind }) => kind === 'no-label');
    // Only a piece cut out of a function may branch to what is not there.
    if (lost && (hasEnd || listing.functions.has(name)))
      throw new AssemblyError(`${this.file}:${lost.line}: ${lost.message}`);
    const isBareLoop =
      !hasEnd &&
      !listing.closed.has(name) &&
      blocks.every((block, index) => block.successors.every((next) => next > index));
    if (isBareLoop) blocks[blocks.length - 1].successors.push(0);
    const returns = lasts.some((mnemonic) => JUMP.test(mnemonic)) && !lasts.some((mnemonic) => END.test(mnemonic));
    const isKernel =
      owner === undefined &&
      (listing.descriptors.has(name) || listing.metadata.has(name) || (listing.descriptors.size === 0 && !returns));
    // llc makes no tables of jumps, so in a function that is called any such jump is a tail call.
    const isCallee = listing.functions.has(name) && returns && !listing.descriptors.has(name);
    const own = gaps.filter(({ kind }) => !isCallee || kind !== 'indirect-jump');
    return { name, entry, owner, isKernel, isBareLoop, blocks, gaps: own, padding: 0 };
  }

  private preloadEntry(entry: number, name: string): number | undefined {
    const { address } = this.statements[entry];
    const preloads = this.listing.descriptors.get(name)?.get('user_sgpr_kernarg_preload_length');
    return preloads && address !== undefined ? this.flow.atAddress(address + PRELOAD_ENTRY, entry) : undefined;
  }

  /** Gives each run of statements that nothing reached to the function before it. */
  private addUnreached(found: readonly Found[]): void {
    const { statements, isReached } = this;
    let index = 0;
    for (let at = isReached.indexOf(0); at >= 0 && found.length > 0; at = isReached.indexOf(0, at)) {
      while (found[index + 1]?.entry < at) index++;
      const fn = found[index];
      const start = at;
      while (at < statements.length && !isReached[at]) at++;
      const run = statements.slice(start, at);
      const first = run.findIndex((statement) => !isFiller(statement));
      const count = first < 0 ? 0 : run.findLastIndex((statement) => !isFiller(statement)) + 1 - first;
      fn.padding += run.length - count;
      const message = `no path in ${fn.name} reaches ${count === 1 ? 'this instruction' : `the ${count} instructions from here on`}`;
      if (count > 0) fn.gaps.push({ kind: 'unreached', line: run[first].line, count, message });
    }
  }
}

export function findFunctions(listing: Listing, file: string): FunctionFlow[] {
  return new FunctionFinder(listing, file).find().map(({ entry: _, gaps, ...fn }) => ({
    ...fn,
    gaps: gaps.sort((a, b) => a.line - b.line),
  }));
}
