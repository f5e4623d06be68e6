// Listings that hold more than assembly: clang's bundles, and those of Mesa's RADV and of the Radeon GPU Analyzer. What
// their headers and statistics say becomes metadata.
import { AssemblyError } from '../error.js';
import { type ExpandedLine, splitLines } from './lines.js';

interface Shader {
  readonly name: string;
  /** Where its heading is. */
  readonly line: number;
  readonly code: readonly ExpandedLine[];
  readonly cpu?: string;
  readonly vgprs?: number;
  readonly sgprs?: number;
  readonly ldsBytes?: number;
  readonly waveSize?: number;
  readonly workgroupSize?: number;
}

function asAssembly(shaders: readonly Shader[]): ExpandedLine[] {
  const names = new Map<string, number>();
  return shaders.flatMap(({ name: given, line, code, cpu, vgprs, sgprs, ldsBytes, waveSize, workgroupSize }) => {
    const count = (names.get(given) ?? 0) + 1;
    names.set(given, count);
    const name = count > 1 ? `${given}_${count}` : given;
    const fields = Object.entries({
      vgpr_count: vgprs,
      sgpr_count: sgprs,
      group_segment_fixed_size: ldsBytes,
      wavefront_size: waveSize,
      reqd_workgroup_size: workgroupSize && [workgroupSize],
    }).map(([key, value]) => [`.${key}`, value]);
    const metadata = JSON.stringify({ 'amdhsa.kernels': [{ '.name': name, ...Object.fromEntries(fields) }] });
    const head = [
      ...(cpu ? [`.amdgcn_target "${cpu}"`] : []),
      ...['.amdgpu_metadata', metadata, '.end_amdgpu_metadata', `.type ${name},@function`, `${name}:`],
    ];
    // Each shader numbers its labels anew.
    const own = (text: string): string => (shaders.length > 1 ? text.replace(SHADER_LABEL, `$&.${name}`) : text);
    return [
      ...head.map((text) => ({ text, line, isExpanded: true })),
      ...code.map((each) => ({ ...each, text: own(each.text) })),
    ];
  });
}

const SHADER_LABEL = /\b(BB[\d_]+|label_\w+)/g;

function numberAfter(pattern: RegExp, lines: readonly string[]): number | undefined {
  const digits = lines.map((line) => pattern.exec(line)?.[1]).findLast(Boolean);
  return digits === undefined ? undefined : Number(digits);
}

const indicesOf = (pattern: RegExp, lines: readonly string[]): number[] =>
  lines.flatMap((line, index) => (pattern.test(line) ? index : []));

const RGA_START = /^\s*shader\s+(\w+)\s*$/;
const RGA_FIELD = /^\s*(?![sv]_)\w+\(.*\)\s*(\/\/.*|;.*)?$/;
/** The header names a generation. Each stands for its first processor. */
const RGA_PROCESSORS: Readonly<Record<string, string>> = {
  VI: 'gfx803',
  GFX9: 'gfx900',
  GFX10: 'gfx1010',
  GFX10_1: 'gfx1010',
  GFX10_3: 'gfx1030',
  GFX11: 'gfx1100',
  GFX11_5: 'gfx1150',
  GFX12: 'gfx1200',
};

function rgaShaders(lines: readonly string[]): Shader[] {
  return indicesOf(RGA_START, lines).map((start, index, starts) => {
    const all = lines.slice(start + 1, starts[index + 1]);
    const end = all.findIndex((text) => text.trim() === 'end');
    const body = end < 0 ? all : all.slice(0, end);
    const header = body.filter((text) => RGA_FIELD.test(text));
    return {
      name: lines[start].replace(RGA_START, '$1'),
      line: start + 1,
      code: body.flatMap((text, at) => (RGA_FIELD.test(text) ? [] : { text, line: start + at + 2, isExpanded: false })),
      cpu: RGA_PROCESSORS[/\basic\((\w+(?:\.\d)?)/.exec(header.join())?.[1].toUpperCase().replace('.', '_') ?? ''],
      vgprs: numberAfter(/\bvgpr_count\((\d+)\)/, header),
      sgprs: numberAfter(/\bsgpr_count\((\d+)\)/, header),
      waveSize: numberAfter(/\b(?:wave_size\(|UC_VERSION_W)(32|64)/, body),
    };
  });
}

const RADV_START = /^\s*disasm:\s*$/;
const RADV_END = /^\s*($|\/\* constant data)/;
const RADV_REPEAT = /^\s*\(then repeated (\d{1,4}) times\)/;

/** A dump has each shader's IR, then its code, then its statistics. */
function radvShaders(lines: readonly string[]): Shader[] {
  return indicesOf(RADV_START, lines).map((start, index, starts) => {
    const before = lines.slice(starts[index - 1] ?? 0, start);
    const after = lines.slice(start + 1, starts[index + 1]);
    const end = after.findIndex((text) => RADV_END.test(text));
    const body = end < 0 ? after : after.slice(0, end);
    const code = body.flatMap((text, at) => {
      const line = start + at + 2;
      const times = RADV_REPEAT.exec(text)?.[1];
      if (times === undefined) return { text, line, isExpanded: false };
      return Array.from({ length: Number(times) }, () => ({ text: body[at - 1] ?? '', line, isExpanded: true }));
    });
    const extents = before.map((text) => /^\s*workgroup[-_]size: (\d+), (\d+), (\d+)/.exec(text)).findLast(Boolean);
    const names = (pattern: RegExp): boolean => body.some((text) => pattern.test(text));
    const isWave32 = names(/\b(vcc|exec)_lo\b/) && !names(/\b(vcc|exec)(_hi)?\b/);
    return {
      name: lines[start - 1]?.trim().toLowerCase().replace(/\W+/g, '_') || 'shader',
      line: start + 1,
      code,
      vgprs: numberAfter(/^\s*VGPRs: (\d+)/, after),
      sgprs: numberAfter(/^\s*SGPRs: (\d+)/, after),
      ldsBytes: numberAfter(/^\s*LDS size: (\d+)/, after),
      // RADV runs waves of 64 unless a shader asks for 32.
      waveSize: numberAfter(/^\s*(?:api_)?subgroup_size: (32|64)\b/, before) ?? (isWave32 ? 32 : 64),
      workgroupSize: extents?.slice(1).reduce((product, extent) => product * Number(extent), 1),
    };
  });
}

/** The processor, with its features, of a bundle's entry such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. */
export const bundleTarget = (entry: string): string | undefined => /amdgcn-.*?-(gfx\S+)\s*$/.exec(entry)?.[1];

const BUNDLE_MARK = /^\S+ __CLANG_OFFLOAD_BUNDLE____(START|END)__ (.*)/m;

/** The GPU parts of what clang writes for several targets at once. */
export function bundleParts(lines: readonly string[]): { target: string; lines: ExpandedLine[] }[] {
  return indicesOf(BUNDLE_MARK, lines).flatMap((start, index, marks) => {
    const [, edge, entry] = BUNDLE_MARK.exec(lines[start]) as RegExpExecArray;
    const target = bundleTarget(entry);
    if (edge === 'END' || target === undefined) return [];
    const own = lines.slice(start + 1, marks[index + 1]);
    return { target, lines: own.map((text, at) => ({ text, line: start + at + 2, isExpanded: false })) };
  });
}

const DIALECT = /^\uFEFF?[ \t]*(?:(shader)[ \t]+\w+|disasm:)[ \t]*$/m;

/** Lines of plain assembly are returned as they are. */
export function inPlainDialect(
  text: string,
  file: string,
  cpu: string | undefined,
): readonly (string | ExpandedLine)[] {
  const lines = splitLines(text, file);
  if (text.includes('__CLANG_OFFLOAD_BUNDLE____START__')) {
    const parts = bundleParts(lines);
    const wanted = parts.filter(({ target }) => cpu === undefined || target.split(':')[0] === cpu);
    if (wanted.length === 1) return wanted[0].lines;
    const targets = parts.map(({ target }) => target).join(', ') || 'no AMD GPU';
    throw new AssemblyError(`${file}: this bundle has code for ${targets}; choose one, as with --mcpu`, 'no-processor');
  }
  const found = DIALECT.exec(text);
  if (found === null || (!found[1] && !/SHADER STATS|Shader\s+disasm:/.test(text))) return lines;
  return asAssembly(found[1] ? rgaShaders(lines) : radvShaders(lines));
}
