import { stopping } from "../../lib/stopping.svelte";

/** How the latest freeze stands. */
export function stopHeadline(): [title: string, lead: string] {
  const { agents, others, asking, byGuardian, byWallet } = stopping;
  const only = agents.length > 1 ? "Each agent named" : agents[0];
  if (others.some(({ name }) => name === asking)) {
    return ["The rest need you", "These can’t be frozen. Stopping them revokes them, for good."];
  }
  if (byWallet.running) return ["Stop them with your wallet", "The guardian couldn’t, so this needs you."];
  if (byGuardian.running) {
    return [`Stopping ${agents.length > 1 ? "those agents" : (only ?? "every agent")}`, "The guardian needs nothing from you."];
  }
  if (stopping.foundNone) return ["There is nothing to stop", "There are no agents on this computer."];
  if (!stopping.allStopped) {
    return [`${only ?? "Some agents"} may still be running`, "Not every stop is confirmed. The app keeps trying while it runs."];
  }
  const confirmed = others.some(({ kind }) => kind === "chaingpt")
    ? "A kill switch holds only while the agent’s own software obeys it."
    : "The chain confirms it. Nothing more can move until you decide.";
  return [`${only ?? "Every agent"} is stopped`, confirmed];
}
