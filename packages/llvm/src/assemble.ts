import { join } from 'node:path';
import type { Llvm } from './install.js';
import type { LlcOptions } from './ir.js';
import { llcArguments } from './llc.js';
import { run } from './process.js';

/** Makes an object file of a compiler's assembly for an AMD GPU. The assembler must be told what the text was made for. */
export async function assemble(
  llvm: Llvm,
  assembly: string,
  options: LlcOptions,
  file = '<assembly>',
): Promise<Uint8Array> {
  const target = /\.(?:amdgcn_target|amd_amdgpu_isa) "(.*)"/.exec(assembly)?.[1] ?? '';
  const features = [
    options.features,
    ...Array.from(target.matchAll(/:(\w+)([+-])/g), ([, name, sign]) => sign + name),
    /\.wavefront_size: +(?:64|0x40)\b|\.amdhsa_wavefront_size32 0/.test(assembly) && '+wavefrontsize64',
  ];
  const args = llcArguments({ cpu: options.cpu, features: features.filter(Boolean).join() });
  const how = [`-triple=${options.triple}`, '-filetype=obj', ...args];
  const input = assembly.replace(/^\ufeff/, '');
  const { stdout } = await run(join(llvm.binDir, 'llvm-mc'), how, { ...options, input }).catch((error) => {
    throw Object.assign(error, { message: error.message.replaceAll('<stdin>', () => file) });
  });
  return stdout;
}
