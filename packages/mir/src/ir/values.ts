/** A value of the embedded IR. One object per value, so identity is equality. */
export interface IrValue {
  readonly name: string;
}
