import { IrFunction } from './function.js';
import type { IrValue } from './values.js';
export class IrModule {
  triple: string | undefined;
  layout = { pointerBits: (space: number) => ([2, 3, 5, 6].includes(space) ? 32 : 64) };
  values = new Map<string, IrValue>();
  constructor(readonly text: string) {
    this.triple = /target triple = "(.*)"/.exec(text)?.[1];
  }
  function(name: string, _nodes: unknown): IrFunction {
    return new IrFunction(this, name);
  }
  global(name: string): IrValue {
    return this.constant(`@${name}`);
  }
  constant(name: string): IrValue {
    if (!this.values.has(name)) this.values.set(name, { name, addressSpace: 0 });
    return this.values.get(name) as IrValue;
  }
}
