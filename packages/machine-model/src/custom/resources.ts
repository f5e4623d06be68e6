import type { ProcResource, ResourceUse } from '../sched-model.js';
import { find, mistake } from './check-shape.js';
import type { MachineModel } from './definition.js';

export function indexByName(resources: readonly ProcResource[]): Map<string, number> {
  return new Map(resources.map(({ name }, index) => [name, index] as const).slice(1));
}

/** The base's resources keep their places, so that its timings stay valid. */
export function buildResources(model: MachineModel, inherited: readonly ProcResource[]): ProcResource[] {
  const definitions = Object.entries(model.procResources ?? {});
  const resources = [...inherited];
  const known = indexByName(inherited);
  for (const [name] of definitions) {
    if (!known.has(name)) resources.push({ name, units: 1, bufferSize: -1, members: [] });
  }
  const indices = indexByName(resources);

  for (const [name, { units, bufferSize, group }] of definitions) {
    const path = `procResources.${name}`;
    const index = indices.get(name) as number;
    const old = resources[index];
    if (known.has(name) && (group || (units && old.members.length > 0))) {
      throw mistake(model, path, 'the groups of the base keep their members; change those instead');
    }
    const members = group?.map((member, at) => find(model, `${path}.group[${at}]`, 'resource', indices, member));
    resources[index] = {
      name,
      units: units ?? old.units,
      bufferSize: bufferSize ?? old.bufferSize,
      members: members ?? old.members,
    };
  }

  const built = resources.map((resource) => {
    if (resource.members.length === 0) return resource;
    const kinds = [...new Set(resource.members)];
    const nested = kinds.find((kind) => resources[kind].members.length > 0);
    if (nested !== undefined) {
      const cause = `${resources[nested].name} is a group too; list its members instead`;
      throw mistake(model, `procResources.${resource.name}.group`, cause);
    }
    const members = kinds.flatMap((kind) => new Array<number>(resources[kind].units).fill(kind));
    return { ...resource, units: members.length, members };
  });
  checkCommonMultiple(model, built);
  return built;
}

/** The scheduler counts work in a fraction of a cycle that every resource's units divide. */
const MAX_COMMON_MULTIPLE = 100_000;

function checkCommonMultiple(model: MachineModel, resources: readonly ProcResource[]): void {
  let common = 1;
  for (const { name, units } of resources.slice(1)) {
    const before = common;
    while (common % units !== 0) common += before;
    if (common <= MAX_COMMON_MULTIPLE) continue;
    const cause = `the least common multiple of all units must not exceed ${MAX_COMMON_MULTIPLE}; use rounder numbers`;
    throw mistake(model, `procResources.${name}`, cause);
  }
}

/** Charges each use also to the groups that hold the resource, and adds up the uses of one resource. */
export function chargeGroups(resources: readonly ProcResource[], uses: readonly ResourceUse[]): ResourceUse[] {
  return resources.flatMap(({ members }, resource) => {
    const charged = uses.filter((use) => {
      const parts = resources[use.resource].members;
      return use.resource === resource || (parts.length > 0 ? parts : [use.resource]).every((p) => members.includes(p));
    });
    if (charged.length === 0) return [];
    const acquireAt = Math.min(...charged.map((use) => use.acquireAt));
    const cycles = charged.reduce((sum, use) => sum + use.releaseAt - use.acquireAt, 0);
    return [{ resource, acquireAt, releaseAt: acquireAt + cycles }];
  });
}
