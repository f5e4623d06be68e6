/** llc still runs passes on MIR that has this in its IR, but neither it nor an assembler makes an object of that. */
const GUARD =
  'module asm ".error \\22MIR lacks some of the state of a compile, so this code could be wrong. ' +
  'Use ms compile FILE.ll --order FILE.mir\\22"';

/** From the start of the IR to the end of its last line. */
const IR_DOCUMENT = /^\ufeff?--- *\|.*?(\r?\n)(?:(?:[ \t].*)?\r?\n)*/m;

export function guarded(text: string, isWanted: boolean): string {
  return text.replace(IR_DOCUMENT, (document, lineEnd) => {
    const lines = document.split(/(?<=\n)/).filter((line) => line.trim() !== GUARD);
    const indent = /^[ \t]+(?=\S)/m.exec(document)?.[0];
    return [...lines, ...(isWanted && indent ? [indent, GUARD, lineEnd] : [])].join('');
  });
}
