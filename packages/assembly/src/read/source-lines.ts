// Which line of the user's program an instruction comes from, by `.file` and `.loc`.

const FRAME = /(?:^|@\[)\s*([^@\]]+?):(\d+)(?::\d+)?\s*(?=@\[|\]|$)/g;

/**
 * llc's comment on a `.loc` lists the calls that were inlined, innermost first: `lib.h:3:1 @[ k.hip:9:5 ]`. The last is in
 * the function's own file. The innermost place in that file is the user's, and whatever lies inside it is a library's.
 */
function ownPlace(comment: string): string | undefined {
  const frames = [...comment.slice(0, 20_000).matchAll(FRAME)];
  const own = frames.find(([, file, line]) => file === frames.at(-1)?.[1] && line !== '0');
  return own && `${own[1]}:${own[2]}`;
}

export class SourceLines {
  /** As `file:line`. */
  current: string | undefined;
  private readonly files = new Map<string, string>();

  readFile(rest: string): void {
    const [, number, first, second] = /^(\d+)\s+"([^"]*)"(?:\s+"([^"]*)")?/.exec(rest) ?? [];
    if (number) this.files.set(number, second ?? first);
  }

  /** A disassembly has no table of files, so its places are comments: `; at k.hip:9:5`. */
  readPlace(comment: string): void {
    if (/:\d+:\d+[ \]]*$/.test(comment)) this.current = ownPlace(comment);
  }

  readLoc(rest: string, comment: string): void {
    const [number, line] = rest.split(/\s+/, 2);
    const file = this.files.get(number);
    const plain = file === undefined || line === '0' ? undefined : `${file}:${line}`;
    this.current = comment.includes('@[') || file === undefined ? ownPlace(comment) : plain;
  }
}
