import type { GuardianReport, GuardianTrouble } from "./backend";
import { brief } from "./words";

const NEEDS_WALLET = "Until then, Stop all needs your wallet.";

/** The worst thing that is wrong with a guardian, and what that means for a stop. */
export function guardianTrouble({ troubles: [worst], suspicion, problem, reserve }: GuardianReport): { title: string; text: string } | undefined {
  const words: Record<GuardianTrouble, { title: string; text: string }> = {
    suspect: { title: "May be stolen", text: `${suspicion ?? ""} A thief can only freeze, and take its gas. Replace it.` },
    unreadable: { title: "Unknown", text: problem ?? "" },
    notNamed: { title: "Can’t freeze", text: `Your wallet hasn’t named it as a guardian. Add it. ${NEEDS_WALLET}` },
    empty: { title: "Out of gas", text: `Refill it. ${NEEDS_WALLET}` },
    low: { title: "Low on gas", text: `To be sure of a stop, it should hold ${reserve ? brief(reserve) : "more"}. Refill it.` },
  };
  return worst && words[worst];
}
