import { EdgeKind, type SUnit } from '@ms/dag';
import type { Code, Instr } from '@ms/targets';
import { AliasOracle, type MemorySite, memoryObjects } from '@ms/targets/internal';
import type { RegionDag } from './graph.js';

/** The object of an access that could not be traced to one. */
const UNKNOWN = {};

/** One load may be tracked once for each object that it may access, and those are fewer than this. */
const MANY_OBJECTS = 32;

/** False if the instructions surely need no edge for memory. Then the IR behind their accesses is never read. */
export function hasMemoryEdges(instrs: readonly Instr[], limit: number): boolean {
  let accesses = 0;
  let hasStore = false;
  for (let node = 0; node < instrs.length; node++) {
    const { isMemoryBarrier, mayLoad, mayStore } = instrs[node];
    if (isMemoryBarrier) return true;
    if (mayLoad || mayStore) accesses++;
    hasStore ||= mayStore;
  }
  return accesses >= (hasStore ? 2 : limit / MANY_OBJECTS) || instrs.length >= limit;
}

/** Nodes below the current one, by the object that they access. Each list runs from the bottom up. */
class Accesses {
  readonly byObject = new Map<object, SUnit[]>();
  count = 0;

  /** `latency` is that of an edge into one of these nodes. */
  constructor(readonly latency: number) {}

  add(object: object, node: SUnit): void {
    const nodes = this.byObject.get(object);
    if (nodes === undefined) this.byObject.set(object, [node]);
    else nodes.push(node);
    this.count++;
  }
}

interface Pool {
  readonly stores: Accesses;
  readonly loads: Accesses;
}

/** Adds the edges that memory and side effects cause, while a region is walked from the bottom up. */
export class MemoryDependences {
  private readonly aliased: Pool = { stores: new Accesses(0), loads: new Accesses(1) };
  /** Spill slots and the like, which no IR pointer can reach. */
  private readonly unaliased: Pool;
  private readonly fpExceptions = new Accesses(0);
  /** The nearest node below that every access must precede, or -1. */
  private barrier: SUnit = -1;
  /** With a limit that closes all at once: the accesses since it last did. Otherwise undefined. */
  private seen: number | undefined;
  private readonly oracle: AliasOracle;
  /** By node, once it has been compared. */
  private readonly sites: (MemorySite | undefined)[];

  constructor(
    private readonly code: Code,
    private readonly dag: RegionDag,
    private readonly limit: number,
  ) {
    const closesAll = code.target.llvmRules.hugeRegion.closes === 'all';
    this.seen = closesAll ? 0 : undefined;
    this.unaliased = closesAll ? this.aliased : { stores: new Accesses(0), loads: new Accesses(1) };
    this.oracle = AliasOracle.of(code);
    this.sites = new Array(dag.size);
  }

  add(node: SUnit, instr: Instr): void {
    const { aliased, unaliased, fpExceptions } = this;
    if (instr.isMemoryBarrier) {
      this.raiseBarrier(node, [aliased.stores, aliased.loads, unaliased.stores, unaliased.loads, fpExceptions]);
      return;
    }
    if (instr.mayRaiseFpException) {
      this.addBarrierEdge(node, this.barrier);
      if (this.seen !== undefined && fpExceptions.count + 1 >= this.limit) this.raiseBarrier(node, [fpExceptions]);
      else fpExceptions.add(UNKNOWN, node);
      if (fpExceptions.count >= this.limit) this.shrink([fpExceptions]);
    }
    if (!instr.mayStore && (!instr.mayLoad || instr.isInvariantLoad)) return;
    this.addBarrierEdge(node, this.barrier);
    if (this.seen !== undefined && ++this.seen >= this.limit) {
      this.seen = 0;
      this.raiseBarrier(node, [aliased.stores, aliased.loads]);
      return;
    }
    const objects = memoryObjects(this.code, instr);
    if (objects === undefined) {
      this.precedeAll(node, aliased.stores);
      if (unaliased !== aliased) this.precedeAll(node, unaliased.stores);
      if (instr.mayStore) {
        this.precedeAll(node, aliased.loads);
        if (unaliased !== aliased) this.precedeAll(node, unaliased.loads);
      }
      (instr.mayStore ? aliased.stores : aliased.loads).add(UNKNOWN, node);
    } else {
      for (const { object, mayAlias } of objects) {
        const pool = mayAlias ? aliased : unaliased;
        this.precede(node, pool.stores, object);
        if (instr.mayStore) this.precede(node, pool.loads, object);
      }
      for (const { object, mayAlias } of objects) {
        const pool = mayAlias ? aliased : unaliased;
        (instr.mayStore ? pool.stores : pool.loads).add(object, node);
      }
      if (instr.mayStore) this.precede(node, aliased.loads, UNKNOWN);
      this.precede(node, aliased.stores, UNKNOWN);
    }
    if (this.seen !== undefined) return;
    if (aliased.stores.count + aliased.loads.count >= this.limit) this.shrink([aliased.stores, aliased.loads]);
    if (unaliased.stores.count + unaliased.loads.count >= this.limit) this.shrink([unaliased.stores, unaliased.loads]);
  }

  private precedeAll(node: SUnit, accesses: Accesses): void {
    if (accesses.count > 0) for (const object of accesses.byObject.keys()) this.precede(node, accesses, object);
  }

  private precede(node: SUnit, accesses: Accesses, object: object): void {
    const others = accesses.count > 0 ? accesses.byObject.get(object) : undefined;
    if (others === undefined) return;
    const { dag, oracle } = this;
    const site = this.siteOf(node);
    for (let i = 0; i < others.length; i++) {
      if (oracle.conflict(site, this.siteOf(others[i])) !== undefined) {
        dag.connect(node, others[i], EdgeKind.memory, accesses.latency);
      }
    }
  }

  private siteOf(node: SUnit): MemorySite {
    this.sites[node] ??= this.oracle.siteOf(this.dag.items[node] as Instr);
    return this.sites[node];
  }

  private addBarrierEdge(from: SUnit, to: SUnit): void {
    if (to <= from) return;
    const { items } = this.dag;
    this.dag.connect(from, to, EdgeKind.barrier, items[from]?.mayStore && items[to]?.mayLoad ? 1 : 0);
  }

  private shrink(groups: readonly Accesses[]): void {
    const nodes = groups.flatMap((accesses) => [...accesses.byObject.values()].flat()).sort((a, b) => a - b);
    const middle = nodes[nodes.length - Math.floor(this.limit / 2)];
    this.raiseBarrier(this.barrier >= 0 ? Math.min(this.barrier, middle) : middle, groups);
  }

  /** Makes `node` the barrier. The accesses below it follow it, and need no further tracking. */
  private raiseBarrier(node: SUnit, groups: readonly Accesses[]): void {
    this.addBarrierEdge(node, this.barrier);
    this.barrier = node;
    for (const accesses of groups) {
      if (accesses.count === 0) continue;
      for (const [object, nodes] of accesses.byObject) {
        let below = 0;
        while (below < nodes.length && nodes[below] >= node) this.addBarrierEdge(node, nodes[below++]);
        accesses.count -= below;
        if (below === nodes.length) accesses.byObject.delete(object);
        else nodes.splice(0, below);
      }
    }
  }
}
