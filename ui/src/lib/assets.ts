import type { AssetView, NetworkView } from "./backend";

export const NATIVE = "native";

/** How forms name each of the network's assets. Its own coin comes first. */
export function assetNames(network: NetworkView): string[] {
  return network.assets.map(({ symbol }, index) => (index === 0 ? NATIVE : symbol));
}

export function knownAsset(network: NetworkView, name: string): AssetView | undefined {
  return name === NATIVE ? network.assets[0] : network.assets.find(({ symbol }) => symbol === name);
}
