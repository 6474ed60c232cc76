// Packs known.json into the table that src/lib/Known.sol reads, as the code of a data contract.
import sha3 from "js-sha3";

const DEPLOYER = "0x4e59b44847b379578588920cA78FbF26c0B4956C";
const KINDS = ["Chain", "Asset", "Feed", "Venue", "Sequencer", "Adapter"];
const ACTIONS = ["Swap", "Wrap", "Liquidity", "Lend"];
// Version 1's kinds of venue, in their order, each with its adapter and action.
const VENUE_KINDS = {
  weth: [undefined, "Wrap"],
  uniswapV3Router: ["V3RouterAdapter", "Swap"],
  uniswapV3Router02: ["V3Router02Adapter", "Swap"],
  pancakeV3Router: ["V3RouterAdapter", "Swap"],
  uniswapV3Positions: ["V3PositionsAdapter", "Liquidity"],
  aaveV3Pool: ["AaveV3Adapter", "Lend"],
};

/**
 * @typedef {{name: string, address: string, decimals: number, feed?: {name: string, address: string, maxAge: number}}} Asset
 * @typedef {{name: string, address: string, kind: keyof VENUE_KINDS}} Venue
 * @typedef {{name: string, chainId: number, sequencer?: string, assets: Asset[], venues: Venue[]}} Chain
 */

/** @type {(value: string | number | bigint, bytes: number) => string} */
const packed = (value, bytes) => BigInt(value).toString(16).padStart(2 * bytes, "0");
/** @type {(hex: string) => string} */
const keccak = (hex) => sha3.keccak256(Buffer.from(hex.replace(/^0x/, ""), "hex"));
/** Where the keyless deployer puts `bytecode`, with a salt of zero. @type {(bytecode: string) => string} */
const addressOf = (bytecode) => `0x${keccak(`ff${packed(DEPLOYER, 20)}${packed(0, 32)}${keccak(bytecode)}`).slice(24)}`;

/**
 * @param {string} kind
 * @param {number} chainId
 * @param {{target?: string | number, partner?: string, detail?: number, name?: string}} fields
 */
function entry(kind, chainId, { target = 0, partner = "0x0", detail = 0, name = "" }) {
  if (!/^[A-Za-z0-9 ]{0,31}$/.test(name)) throw new Error(`"${name}" isn't a plain name`);
  const key = packed(KINDS.indexOf(kind), 1) + packed(chainId, 11) + packed(target, 20);
  return key + packed(partner, 20) + packed(detail, 12) + Buffer.from(name).toString("hex").padEnd(64, "0");
}

/** Two things with one name would give two orders one sentence. @type {(named: {name: string}[]) => void} */
function checkDistinct(named) {
  const twice = named.find(({ name }, index) => named.findIndex((other) => other.name === name) !== index);
  if (twice) throw new Error(`known.json has "${twice.name}" twice`);
}

/**
 * @param {Chain[]} chains
 * @param {Record<string, string>} adapters The creation code of each, by name.
 */
export function knownArtifact(chains, adapters) {
  const served = (/** @type {Venue["kind"]} */ kind) => {
    const [adapter, action] = VENUE_KINDS[kind];
    return { partner: adapter && addressOf(adapters[adapter]), detail: ACTIONS.indexOf(action) };
  };
  for (const list of [chains, ...chains.flatMap(({ assets, venues }) => [assets, venues])]) checkDistinct(list);
  const entries = chains.flatMap(({ name, chainId, sequencer, assets, venues }) => [
    entry("Chain", chainId, { name }),
    ...assets.flatMap(({ name, address, decimals, feed }) => [
      entry("Asset", chainId, { target: address, detail: decimals, name }),
      feed ? entry("Feed", chainId, { target: feed.address, partner: address, detail: feed.maxAge, name: feed.name }) : "",
    ]),
    ...venues.map(({ name, address, kind }) => entry("Venue", chainId, { target: address, name, ...served(kind) })),
    sequencer ? entry("Sequencer", chainId, { partner: sequencer }) : "",
  ]);
  const kinds = Object.keys(VENUE_KINDS).map((kind, target) => entry("Adapter", 0, { target, ...served(kind) }));
  // A first byte of STOP keeps it from ever running.
  const code = `00${[...entries, ...kinds].join("")}`;
  const returnsTheRest = `61${packed(code.length / 2, 2)}80600a3d393df3`;
  return { abi: [], bytecode: `0x${returnsTheRest}${code}`, deployedBytecode: `0x${code}`, immutables: {} };
}
