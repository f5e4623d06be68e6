// AMDGPU has 21,000 registers but few kinds of name: `vgpr4_vgpr5` is the pattern `vgpr#0_vgpr#1` with the number 4.

export function splitRegisterName(name: string): { pattern: string; number: number } {
  const first = /^([a-z]+)(\d+)/.exec(name);
  if (!first) return { pattern: name, number: 0 };
  const number = Number(first[2]);
  const pattern = name.replace(/([a-z]+)(0|[1-9]\d*)/g, (word, bank: string, digits: string) =>
    bank === first[1] ? `${bank}#${Number(digits) - number}` : word,
  );
  return { pattern, number };
}

export function joinRegisterName(pattern: string, number: number): string {
  return pattern.replace(/#(-?\d+)/g, (_, offset: string) => String(number + Number(offset)));
}
