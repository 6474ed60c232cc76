import type { GuardianReport } from "./backend";
import { brief } from "./words";

/** The worst thing that is wrong with a guardian, and what that means for a stop. */
export function guardianTrouble(guardian: GuardianReport): { title: string; text: string } | undefined {
  const { suspicion, problem, canFreeze, balance, low, reserve } = guardian;
  const needsWallet = "Until then, Stop all needs your wallet.";
  if (suspicion) {
    return { title: "May be stolen", text: `${suspicion} A thief can only freeze, and take its gas. Replace it.` };
  }
  if (problem) return { title: "Unknown", text: problem };
  if (canFreeze === false) {
    return { title: "Can’t freeze", text: `Your wallet hasn’t named it as a guardian. Add it. ${needsWallet}` };
  }
  if (balance?.units === "0") return { title: "Out of gas", text: `Refill it. ${needsWallet}` };
  if (low && reserve) {
    return { title: "Low on gas", text: `To be sure of a stop, it should hold ${brief(reserve)}. Refill it.` };
  }
  return undefined;
}
