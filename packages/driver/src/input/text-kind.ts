// What a text holds. The playground asks too, so nothing here needs Node.

export type Kind =
  'mir' | 'ir' | 'assembly' | 'source' | 'text-bundle' | 'code-object' | 'bundle' | 'host' | 'archive' | 'trace';

export const KIND_NAMES: Readonly<Record<Kind, string>> = {
  mir: 'MIR',
  ir: 'LLVM IR',
  assembly: 'assembly',
  source: 'source code',
  'text-bundle': 'an offload bundle',
  'code-object': 'a GPU code object',
  bundle: 'an offload bundle',
  host: 'a host object or library',
  archive: 'an archive of objects',
  trace: 'a thread trace',
};

const IR_START = /^(?:\s|;.*\n)*(?:(?:source_filename|target|define|declare|attributes|module)\s|[@%$!]\S+ *=)/;
const TEXT_BUNDLE = /^\S+ __CLANG_OFFLOAD_BUNDLE____START__ /m;
const THREAD_TRACE = /^\s*\{\s*"code"\s*:|^.{0,200}\bInstruction"?[,;\t].{0,200}\bHitcount\b/;
const MIR_KEY = /^[ \t]*(?:--- \|\s*$|body *: *\||bb\.\d.*:$|# Machine code for )/m;
const GPU_ASSEMBLY =
  /^[ \t]*(?:(?:[sv]|ds|global|buffer)_[a-z]\w*(?:[ \t]+[-\w.]|[ \t]*$)|\.amd(?:gcn|hsa|gpu)_|shader: MESA)/im;
const GPU_SOURCE = /\b(?:__global__|__kernel|kernel\s+void)\b/;

const SOURCE_ENDING = /\.(hip|cu|cl|clcpp|c|cc|cpp|cxx)$/i;
const IR_ENDING = /\.(ll|llir|bc)$/i;
const ASSEMBLY_ENDING = /\.(s|asm|amdgcn|isa)$/i;

export function textKind(text: string, file: string): Kind | undefined {
  if (THREAD_TRACE.test(text)) return 'trace';
  if (TEXT_BUNDLE.test(text)) return 'text-bundle';
  if (IR_START.test(text)) return 'ir';
  if (SOURCE_ENDING.test(file)) return 'source';
  if (MIR_KEY.test(text) && !/^[ \t]*\.amdgpu_metadata/m.test(text)) return 'mir';
  if (GPU_SOURCE.test(text) && !ASSEMBLY_ENDING.test(file) && /[{}]\s*$/m.test(text)) return 'source';
  if (GPU_ASSEMBLY.test(text) || ASSEMBLY_ENDING.test(file)) return 'assembly';
  if (IR_ENDING.test(file)) return 'ir';
  return file.endsWith('.mir') ? 'mir' : undefined;
}
