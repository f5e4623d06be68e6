import { type MachineFunction, MirError } from '@ms/mir';

/** Reads a function's IR attributes and its `machineFunctionInfo`, and refuses malformed values by name. */
export class FunctionInfo {
  private readonly fields: Readonly<Record<string, unknown>>;

  constructor(readonly fn: MachineFunction) {
    this.fields = (fn.properties.machineFunctionInfo ?? {}) as Record<string, unknown>;
  }

  /** The comma-separated numbers of an attribute; empty without it. */
  attribute(name: string): number[] {
    const text = this.fn.attributes.get(name);
    if (text === undefined) return [];
    if (!/^\s*(?:0x[\da-f]+|\d+)\s*(?:,\s*(?:0x[\da-f]+|\d+)\s*)?$/i.test(text)) {
      throw this.error(`attribute "${name}" is "${text}", but must be a number, or two with a comma between`);
    }
    return text.split(',').map(Number);
  }

  count(key: string, fallback: number): number {
    const value = Number(this.fields[key] ?? fallback);
    if (Number.isInteger(value) && value >= 0) return value;
    throw this.error(`machineFunctionInfo.${key} must be a whole number`);
  }

  flag(key: string): boolean {
    return String(this.fields[key]) === 'true';
  }

  /** The register names in a field, without their `$`. */
  registers(key: string, fallback = ''): string[] {
    const names = [this.fields[key] ?? fallback].flat().map((name) => String(name).replace(/^\$/, ''));
    return names.filter((name) => name !== '' && name !== 'noreg');
  }

  error(cause: string): MirError {
    return new MirError(`in function '${this.fn.name}': ${cause}`, this.fn);
  }
}
