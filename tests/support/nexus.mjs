// Nexus and Smart Sessions as their makers published them, from the folder that AEGIS_NEXUS_ARTIFACTS names.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { concat, encodeAbiParameters, pad, parseAbiParameters } from "viem";
import { entryPoint07Address } from "viem/account-abstraction";

import { CREATE2_DEPLOYER } from "./chain.mjs";

export { spend } from "./nexus-agent.mjs";

const folder = process.env.AEGIS_NEXUS_ARTIFACTS;
export const hasArtifacts = Boolean(folder) && existsSync(folder);

export const ENTRY_POINT_07 = entryPoint07Address;
export const MODULES = {
  older: "0x00000000002B0eCfbD0496EE71e01257dA0E37DE",
  newer: "0x00000000008bDABA73cD9815d79069c247Eb4bDA",
};
const NEXUS = "0x000000aC74357BFEa72BBD0781833631F732cf19";
const FACTORY_OWNER = "0x129443cA2a9Dec2020808a2868b38dDA457eaCC7";

/** Name, address, salt and constructor arguments. Reaching the address proves that the artifact is the real one. */
const DEPLOYED = [
  ["Nexus", NEXUS, "0xd94e66ffea57d5033465d361", [ENTRY_POINT_07]],
  ["K1Validator", "0x0000002D6DB27c52E3C11c1Cf24072004AC75cBa", "0x14fedeb9e1c61d030943b78e", []],
  ["NexusBootstrap", "0x879fa30248eeb693dcCE3eA94a743622170a3658", "0x5e620e103460b60399842649", []],
  [
    "NexusAccountFactory",
    "0x000000c3A93d2c5E02Cb053AC675665b1c4217F9",
    "0x663d6c9d31481c0429f9d44c",
    [NEXUS, FACTORY_OWNER],
  ],
];

/** Their salts aren't published with them, and none has a constructor that matters. */
const PLACED = {
  SmartSessionOlder: MODULES.older,
  SmartSessionNewer: MODULES.newer,
  ERC20SpendingLimitPolicy: "0x000000000033212E272655D8a22402Db819477A6",
  TimeFramePolicy: "0x0000000000D30f611fA3bf652ac6879428586930",
  UsageLimitPolicy: "0x00000000001d4479FA2A947026204d0283ceDe4B",
  ValueLimitPolicy: "0x000000000021dC45451291BCDfc9f0B46d6f0278",
  OwnableValidator: "0x000000000013fdB5234E4E3162a810F54d9f7E98",
};

const read = (name) => readFileSync(join(folder, name), "utf8").trim();
const artifact = (name) => JSON.parse(read(`${name}.json`));

/** Puts EntryPoint v0.7, Nexus, both modules and their policies on an anvil, at their real addresses. */
export async function placeNexus(chain) {
  async function deploy(name, address, data) {
    if (await chain.getCode({ address })) return;
    await chain.sendAsStranger({ target: CREATE2_DEPLOYER, value: 0n, data });
    assert.ok(await chain.getCode({ address }), `${name} in ${folder} doesn't deploy to ${address}`);
  }
  await deploy("EntryPoint", ENTRY_POINT_07, read("EntryPoint.txt"));
  for (const [name, address, salt, args] of DEPLOYED) {
    const words = args.map((arg) => encodeAbiParameters(parseAbiParameters("address"), [arg]));
    await deploy(name, address, concat([pad(salt), artifact(name).bytecode.object, ...words]));
  }
  for (const [name, address] of Object.entries(PLACED)) {
    await chain.setCode({ address, bytecode: artifact(name).deployedBytecode.object });
  }
  await chain.mine({ blocks: 1 });
}
