import type { NetworkView } from "./backend";

/** The list with a network that was just added or changed. */
export function withNetwork(networks: NetworkView[], changed: NetworkView): NetworkView[] {
  const isNew = !networks.some(({ name }) => name === changed.name);
  return isNew ? [...networks, changed] : networks.map((old) => (old.name === changed.name ? changed : old));
}
