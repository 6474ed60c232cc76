// What is deployed, in order. Each argument is another contract's address, kept in an immutable of the same name.
// `OldHub` is version 1's hub, and `Known` is the table in script/known.js.

/** @typedef {{name: string, args: string[]}} Part */

/** @type {Part[]} */
export const DEPLOYMENT = [
  { name: "Meter", args: [] },
  { name: "Resolver", args: ["Meter"] },
  { name: "AgentAccount", args: ["Resolver", "Meter"] },
  { name: "Permissions", args: ["Known", "Meter"] },
  { name: "Reader", args: ["Meter"] },
  { name: "LimitWords", args: ["Known"] },
  { name: "OrderWords", args: ["Known", "OldHub"] },
  { name: "Statements", args: ["Known", "LimitWords", "OrderWords"] },
  { name: "Hub", args: ["AgentAccount", "Statements", "Permissions", "Reader", "OldHub"] },
];

/** The hub's constructor creates it. @type {Part} */
export const STOPS = { name: "Stops", args: ["Hub", "OldHub"] };

/** Each is deployed when a permission first needs it. @type {Part[]} */
export const ADAPTERS = ["V3RouterAdapter", "V3Router02Adapter", "V3PositionsAdapter", "AaveV3Adapter"].map((name) => ({
  name,
  args: [],
}));
