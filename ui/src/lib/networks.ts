import type { AgentView, NetworkView } from "./backend";

/** The list with a network that was just added or changed. */
export function withNetwork(networks: NetworkView[], changed: NetworkView): NetworkView[] {
  const isNew = !networks.some(({ name }) => name === changed.name);
  return isNew ? [...networks, changed] : networks.map((old) => (old.name === changed.name ? changed : old));
}

/** Agents' names in groups that one order can cover: those with one network and one owner. */
export function orderGroups(agents: AgentView[]): string[][] {
  const groups: Record<string, string[]> = {};
  for (const { network, owner, name } of agents) (groups[`${network} ${owner}`] ??= []).push(name);
  return Object.values(groups);
}
