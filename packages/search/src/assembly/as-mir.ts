// Writes an instruction of assembly as MIR after allocation. LLVM has many opcodes for one mnemonic, and the one whose
// operands fit best is taken. A register without a place becomes an implicit operand, so no dependence rests on the fit.
import { ADDEND, Counter, type Effectful, File, nameOf, Space, type Span, Special } from '@ms/assembly/internal';
import type { Instr, Target } from '@ms/targets';

type Desc = Instr['desc'];

/** Opcodes that only encode another, or that are of other generations. */
const NOT_GFX9 = /_(gfx(?!9$)|vi|si$|ci$|t16|fake16|exact|VBUFFER|ADDR64|alt|e64_dpp)|_(e32|e64|dpp|sdwa|IMM)_gfx9$/;
const FORMS =
  /(_(e32|e64|dpp|sdwa|gfx9|vgprcd|mac|f\d_f\d|SADDR|SVS|ST|RTN|IMM|SGPR|TFE|(LDS_)?(OFFEN|OFFSET|IDXEN|BOTHEN)))+$/;
/** LLVM's `OPERAND_REGISTER`. An operand of another type may be a constant. */
const REGISTER_ONLY = 2;
const ADDRESS_SPACES = { [Space.lds]: 3, [Space.memory]: 1, [Space.both]: 0 } as Readonly<Record<number, number>>;

function registerName(span: Span): string {
  const [file, first] = Object.entries(File).findLast(([, start]) => start <= span.first) as [string, number];
  if (span.first >= Special.flat_scratch) return nameOf(span).replace('flat_scratch', 'flat_scr');
  return Array.from({ length: span.count }, (_, at) => `${file}gpr${span.first - first + at}`).join('_');
}

/** The operand of `s_waitcnt` on gfx9. */
function packed(limits: readonly number[]): number {
  const loads = Math.min(63, limits[Counter.load]);
  return (loads & 15) | ((loads >> 4) << 14) | 0x70 | (Math.min(15, limits[Counter.lds]) << 8);
}

function accessesOf({ instruction: { sources, results }, effects }: Effectful): string {
  if (effects.synchronizes) return '';
  const bits =
    32 * (results[0]?.count ?? Math.max(1, ...sources.map(({ first, count }) => (first < File.s ? count : 1))));
  const accesses = Object.entries({ load: effects.loads, store: effects.stores })
    .filter(([, space]) => space !== 0)
    .map(([kind, space]) => `(${kind} (s${bits}), addrspace ${ADDRESS_SPACES[space]})`);
  return accesses.length > 0 ? ` :: ${accesses.join(', ')}` : '';
}

const stemsOf = new WeakMap<Target, Map<string, string[]>>();

/** The opcodes that a mnemonic may stand for. */
function candidatesFor({ instruction: { opcode } }: Effectful, target: Target): Desc[] {
  let stems = stemsOf.get(target);
  if (stems === undefined) {
    stems = new Map();
    for (const name of target.instructions.names()) {
      if (NOT_GFX9.test(name)) continue;
      const stem = name.replace(FORMS, '');
      if (!stems.get(stem)?.push(name)) stems.set(stem, [name]);
    }
    stemsOf.set(target, stems);
  }
  const stem = opcode.mfma
    ? /^v_s?mfmac?_(scale_)?/.exec(opcode.name)?.[0] + opcode.mfma.kind.replace(/^SCALE_/, '')
    : opcode.name.replace(/^(v_addc|v_subb\w*)_co_/, '$1_');
  return (stems.get(stem.toUpperCase()) ?? []).flatMap((name) => target.instructions.get(name) ?? []);
}

/** `misfit` counts what has found no place or no operand. */
function fit(desc: Desc | undefined, each: Effectful, { registers }: Target, block?: number) {
  const { instruction, effects } = each;
  const { opcode, operands, limits, statement } = instruction;
  const sources = [...instruction.sources];
  const results = [...instruction.results];
  const parts = operands.split(',').slice(opcode.results);
  let misfit = 0;
  const take = (list: typeof sources, regClass: string, place?: number): string | undefined => {
    const fits = (span: Span): boolean =>
      registers.regClass(regClass)?.contains(registers.lookup(registerName(span)) ?? 0) === true;
    const at = list.findIndex((span) => (place === undefined ? span.at >= 0 : span.at === place) && fits(span));
    return at < 0 ? undefined : `$${registerName(list.splice(at, 1)[0])}`;
  };
  const constant = (text: string | undefined): string =>
    `${Number(/^\s*(0x[\da-f]+|-?\d+)/.exec(text ?? '')?.[1] ?? 0)}`;
  const slots: string[] = [];
  for (const [at, { name, type, regClass, tiedTo }] of (desc?.operands ?? []).entries()) {
    if (tiedTo >= 0) {
      const own = sources.findIndex((span) => span.at === ADDEND && `$${registerName(span)}` === slots[tiedTo]);
      sources.splice(own, Number(own >= 0));
      slots.push(slots[tiedTo]);
    } else if (regClass !== '') {
      const place = opcode.is.valu || opcode.is.salu ? /^src(\d)$/.exec(name)?.[1] : undefined;
      const found =
        at < Number(desc?.numDefs)
          ? take(results, regClass)
          : take(sources, regClass, place === undefined ? place : Number(place));
      if (found === undefined && type === REGISTER_ONLY) misfit += 2;
      slots.push(found ?? (type === REGISTER_ONLY ? '$noreg' : constant(parts[Number(place)])));
    } else if (opcode.is.branch && block !== undefined) slots.push(`%bb.${block}`);
    else if (limits) slots.push(`${packed(limits)}`);
    else if (name === 'simm16' || (name === 'offset' && opcode.unit === 'smem')) slots.push(constant(parts.at(-1)));
    else slots.push(constant(name === '' ? name : operands.split(`${name}:`)[1]));
  }
  misfit += 2 * [...sources, ...results].filter(({ at, first }) => at >= 0 && first < Special.flat_scratch).length;
  const form = /_(e32|e64|dpp|sdwa)$/.exec(statement.mnemonic)?.[0] ?? (opcode.is.dpp ? '_dpp' : '');
  const says = (word: string): boolean =>
    new RegExp(`\\b${word}\\b|_${word}_`).test(`${statement.mnemonic} ${operands}`);
  const name = desc?.name ?? 'INLINEASM';
  misfit += Number(!name.endsWith(form)) + Number(form === '' && /_(dpp|sdwa)$/.test(name));
  for (const word of ['lds', 'idxen', 'tfe']) misfit += Number(says(word) !== name.includes(`_${word.toUpperCase()}`));
  // Since gfx9, LDS does not read M0.
  misfit += Number(opcode.unit === 'lds' && !name.endsWith('_gfx9')) / 2;
  const implicit = (kind: string, spans: readonly Span[]): string[] =>
    spans
      .flatMap((span) =>
        registers.lookup(registerName(span))
          ? span
          : Array.from({ length: span.count }, (_, at) => ({ first: span.first + at, count: 1 })),
      )
      .flatMap((span) => (registers.lookup(registerName(span)) ? `${kind} $${registerName(span)}` : []));
  const defined = slots.splice(0, desc?.numDefs ?? 0);
  const rest = [
    ...(desc ? slots : [`&"${statement.mnemonic}"`, '1']),
    ...implicit('implicit-def', results),
    ...implicit('implicit', [...sources, ...(effects.keepsResult && !opcode.is.tied ? instruction.results : [])]),
  ];
  const flags = desc?.mayRaiseFpException ? 'nofpexcept ' : '';
  const text = `${defined.length > 0 ? `${defined.join(', ')} = ` : ''}${flags}${name} ${rest.join(', ')}`;
  return { misfit, text: text + (desc?.mayLoad || desc?.mayStore ? accessesOf(each) : '') };
}

/** One without an opcode becomes inline assembly. `block` is where a branch goes. */
export function asMir(each: Effectful, target: Target, block?: number): string {
  const fits = candidatesFor(each, target).map((desc) => fit(desc, each, target, block));
  return (fits.sort((a, b) => a.misfit - b.misfit)[0] ?? fit(undefined, each, target)).text;
}
