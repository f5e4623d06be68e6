import type { IrModule } from './module.js';
import type { IrValue, MetadataNode } from './values.js';
export class IrFunction {
  attributes = new Map<string, string>();
  callingConvention = 'ccc';
  values = new Map<string, IrValue>();
  constructor(
    readonly module: IrModule,
    readonly name: string,
  ) {
    const at = module.text.indexOf(`@${name}(`, module.text.indexOf('define '));
    const header = at < 0 ? '' : module.text.slice(module.text.lastIndexOf('\n', at), module.text.indexOf('\n', at));
    this.callingConvention = /\b(amdgpu_\w+|\w+cc) /.exec(header)?.[1] ?? 'ccc';
    const group = new RegExp(`attributes ${/#\d+/.exec(header)?.[0]} = \\{(.*)\\}`).exec(module.text)?.[1] ?? '';
    for (const [, key, value, word] of group.matchAll(/"([^"]*)"(?:="([^"]*)")?|(\w+)(?:\([^)]*\))?/g))
      this.attributes.set(key ?? word, value ?? '');
  }
  local(name: string): IrValue | undefined {
    if (!this.values.has(name)) this.values.set(name, { name, addressSpace: 0 });
    return this.values.get(name);
  }
  metadata(text: string): MetadataNode {
    return { text };
  }
}
