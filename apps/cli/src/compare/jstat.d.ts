declare module 'jstat' {
  const jStat: {
    mean(values: readonly number[]): number;
    /** The two-sided Student's t interval of the mean. */
    tci(mean: number, alpha: number, values: readonly number[]): [number, number];
  };
  export default jStat;
}
