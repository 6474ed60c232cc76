// The two official MCP clients, each starting a server as an entry of a client's settings says.
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as EarlierClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as EarlierTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { atEnd } from "./process.mjs";

const WHO = { name: "tests", version: "1" };

/** By the newest version of the protocol that each speaks. */
export const CLIENTS = {
  "2025-11-25": (server) => [new EarlierClient(WHO), new EarlierTransport(server)],
  "2026-07-28": (server) => [new Client(WHO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }), new StdioClientTransport(server)],
};

export async function connectMcp({ command, args }, home, version = "2026-07-28") {
  const [client, transport] = CLIENTS[version]({ command, args, env: { HOME: home.dir } });
  await client.connect(transport);
  atEnd(() => client.close());
  // From then on the client checks each result against its tool's schema.
  const { tools } = await client.listTools();
  return {
    tools,
    client,
    /** Gives the result's JSON, with `isError`. */
    async call(name, args = {}) {
      const { content, structuredContent, isError } = await client.callTool({ name, arguments: args });
      const result = JSON.parse(content[0].text);
      if (structuredContent) assert.deepEqual(structuredContent, result);
      return { ...result, isError };
    },
  };
}
