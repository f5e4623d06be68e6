import { registersCovered } from '@ms/regpressure';
import type { Region, Run } from '@ms/scheduler';
import type { Instr, Lanes } from '@ms/targets';
import { SINKING } from '../constants.js';
import { Network } from './min-cut.js';
import type { Workspace } from './workspace.js';

/** How many vector and scalar registers a region has too many. */
export type Shortfall = readonly [vectors: number, scalars: number];

// The terms of the cut, in one unit.

/** Instructions that gain only if they sink together, readers first. */
interface Group {
  readonly instrs: Instr[];
  /** The vector and scalar registers that no longer enter the region. */
  readonly gain: [number, number];
}

/**
 * Chooses cheap instructions to compute where their values are read, so that fewer values are live through a region.
 * Sinking one frees its result but may keep its operands live, which several can share, so the best set is a minimum cut.
 */
export class Sinking {
  private readonly run: Run;
  /** For each candidate, how many times its price it costs where it would be computed. */
  private readonly costs = new Map<Instr, number>();

  constructor(private readonly workspace: Workspace) {
    this.run = workspace.run;
  }

  /** Instructions to sink, in order, that make up for as much of `shortfall` as they can, and by how much they do. */
  choose(region: Region, shortfall: Shortfall): Group {
    const { regs, lanes } = this.run.liveIn(region);
    const liveIn = new Map(regs.map((reg, i) => [reg, lanes[i]]));
    const candidates = this.candidates(region, liveIn);
    let chosen: Group = { instrs: [], gain: [0, 0] };
    for (const price of candidates.size > 0 ? SINKING.instructionPrices : []) {
      const yieldOf = ({ instrs, gain }: Group): number =>
        Math.max(...gain) / instrs.reduce((sum, instr) => sum + this.costOf(instr), 0);
      const groups = this.groups(this.cut(candidates, liveIn, shortfall, price), liveIn)
        .map((instrs) => this.leading(instrs, liveIn, [Infinity, Infinity]))
        .sort((a, b) => yieldOf(b) - yieldOf(a));
      chosen = { instrs: [], gain: [0, 0] };
      for (const group of groups) {
        const rest: Shortfall = [shortfall[0] - chosen.gain[0], shortfall[1] - chosen.gain[1]];
        if (!group.gain.some((count, file) => count > 0 && rest[file] > 0)) continue;
        const { instrs, gain } = this.leading(group.instrs, liveIn, rest);
        chosen.instrs.push(...instrs);
        for (const file of [0, 1]) chosen.gain[file] += gain[file];
      }
      if (chosen.gain.every((count, file) => shortfall[file] === 0 || count >= shortfall[file])) break;
    }
    return chosen;
  }

  /** Those that could sink past the start of the region once their readers have, readers first. */
  private candidates(region: Region, liveIn: ReadonlyMap<number, Lanes>): Set<Instr> {
    const { run } = this;
    const homes = new Map<Instr, Region>();
    // Where the user has placed hints, each instruction stays in its region.
    const hinted = run.code.blocks.map(({ instrs }) =>
      instrs.some(({ desc }) => run.code.target.isSchedulingHint(desc)),
    );
    for (const home of run.regions) {
      if (!hinted[home.block.index]) for (const instr of home.instrs) homes.set(instr, home);
    }
    const destinations = new Map<Instr, Region[]>();
    for (const instr of run.code.instrs.toReversed()) {
      const result = instr.operands[0]?.virtualReg ?? -1;
      const readers = result < 0 ? [] : run.useDef.readers(result);
      const home = homes.get(instr) ?? region;
      if (readers.length === 0 || instr.mayLoad || home === region) continue;
      if (!liveIn.has(result) && !readers.some((reader) => destinations.has(reader))) continue;
      const wanted = new Set(readers.flatMap((reader) => destinations.get(reader) ?? [homes.get(reader)]));
      // The original stays for the readers beside it.
      wanted.delete(home);
      const places = [...wanted].filter((place) => place !== undefined && run.canRecompute(instr, place)) as Region[];
      if (places.length === 0 || places.length < wanted.size || places.length > SINKING.maxPlaces) continue;
      destinations.set(instr, places);
      const isHotter = (place: Region): boolean => this.workspace.weightOf(place) > this.workspace.weightOf(home);
      this.costs.set(
        instr,
        places.reduce((sum, place) => sum + (isHotter(place) ? 1 : SINKING.coldCost), 0),
      );
    }
    return new Set(destinations.keys());
  }

  private cut(
    candidates: Set<Instr>,
    liveIn: ReadonlyMap<number, Lanes>,
    shortfall: Shortfall,
    price: number,
  ): Instr[] {
    const network = new Network<Instr | string>();
    const definers = new Map([...candidates].map((instr) => [instr.operands[0].virtualReg, instr]));
    const priced = new Set<string>();
    for (const instr of candidates) {
      const result = instr.operands[0].virtualReg;
      network.connect(instr, 'stays', Math.ceil(price * this.costOf(instr)));
      if (shortfall[this.fileOf(result)] > 0) {
        network.connect('sinks', instr, SINKING.registerWorth * this.sizeOf(result, liveIn.get(result) ?? 0));
      }
      for (const reader of this.run.useDef.readers(result))
        if (candidates.has(reader)) network.connect(instr, reader, Infinity);
      for (const { key, reg, size } of this.newlyLive(instr, liveIn)) {
        network.connect(instr, key, Infinity);
        const worth = shortfall[this.fileOf(reg)] > 0 ? SINKING.registerWorth : SINKING.spareRegisterWorth;
        if (!priced.has(key)) network.connect(key, definers.get(reg) ?? 'stays', worth * size);
        priced.add(key);
      }
    }
    const sunk = network.sourceSide('sinks', 'stays');
    return [...candidates].filter((instr) => sunk.has(instr));
  }

  /** Splits the sunk instructions where they neither feed one another nor share an operand that they keep live. */
  private groups(sunk: readonly Instr[], liveIn: ReadonlyMap<number, Lanes>): Instr[][] {
    const parents = new Map<number, number>();
    const rootOf = (reg: number): number => {
      let root = reg;
      while (parents.has(root)) root = parents.get(root) as number;
      return root;
    };
    const results = new Set(sunk.map(({ operands }) => operands[0].virtualReg));
    for (const instr of sunk) {
      const linked = instr.operands.map(({ virtualReg }) => virtualReg).filter((reg) => results.has(reg));
      const [first, ...others] = new Set(
        [...linked, ...this.newlyLive(instr, liveIn).map(({ reg }) => reg)].map(rootOf),
      );
      for (const other of others) parents.set(other, first);
    }

    const groups = new Map<number, Instr[]>();
    for (const instr of sunk) {
      const root = rootOf(instr.operands[0].virtualReg);
      if (!groups.get(root)?.push(instr)) groups.set(root, [instr]);
    }
    return [...groups.values()];
  }

  /** The fewest instructions from the start of a group that gain `wanted`, or else all of them. */
  private leading(instrs: readonly Instr[], liveIn: ReadonlyMap<number, Lanes>, wanted: Shortfall): Group {
    const group: Group = { instrs: [], gain: [0, 0] };
    const live = new Map<number, Lanes>();
    const setLive = (reg: number, change: (lanes: Lanes) => Lanes): void => {
      const before = live.get(reg) ?? liveIn.get(reg) ?? 0;
      live.set(reg, change(before));
      group.gain[this.fileOf(reg)] += this.sizeOf(reg, before) - this.sizeOf(reg, change(before));
    };
    for (const instr of instrs) {
      if (wanted.every((count, file) => count <= 0 || group.gain[file] >= count)) break;
      const [result, ...inputs] = instr.operands;
      group.instrs.push(instr);
      setLive(result.virtualReg, () => 0);
      for (const { virtualReg, lanes } of inputs) if (virtualReg >= 0) setLive(virtualReg, (old) => old | lanes);
    }
    return group;
  }

  /** The operands that do not enter the region now. */
  private newlyLive(instr: Instr, liveIn: ReadonlyMap<number, Lanes>): { key: string; reg: number; size: number }[] {
    return instr.operands.slice(1).flatMap(({ virtualReg: reg, lanes }) => {
      const added = reg < 0 ? 0 : lanes & ~(liveIn.get(reg) ?? 0);
      return added === 0 ? [] : [{ key: `${reg} ${added}`, reg, size: this.sizeOf(reg, added) }];
    });
  }

  private costOf(instr: Instr): number {
    return this.costs.get(instr) ?? 1;
  }

  private fileOf(reg: number): 0 | 1 {
    return this.run.code.virtualRegs[reg].file === 'sgpr' ? 1 : 0;
  }

  private sizeOf(reg: number, lanes: Lanes): number {
    return registersCovered(this.run.code.virtualRegs[reg], lanes);
  }
}
