/** Keeps the values of the last few keys. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly size = 1) {}

  get(key: unknown, make: () => Value): Value {
    const text = typeof key === 'string' ? key : JSON.stringify(key);
    const value = this.values.get(text) ?? make();
    this.values.delete(text);
    this.values.set(text, value);
    for (const old of [...this.values.keys()].slice(0, -this.size)) this.values.delete(old);
    return value;
  }
}
