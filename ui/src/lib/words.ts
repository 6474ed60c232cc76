import type { AgentKind, Money, WalletKind } from "./backend";

export const walletNames: Record<WalletKind, string> = {
  ledger: "Ledger",
  trezor: "Trezor",
  practice: "practice wallet",
};

export const kindNames: Record<AgentKind, string> = {
  own: "Aegis Owner",
  hosted: "Hosted Aegis",
  nexus: "Smart Sessions",
  chaingpt: "ChainGPT",
};

export function count(number: number, noun: string): string {
  return `${String(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Gas, cut after four significant decimals: "≈ 0.009999 ETH". Never for an amount that is signed. */
export function brief({ text }: Money): string {
  const cut = text.replace(/(\.0*[1-9]\d{3})\d+/, "$1");
  return cut === text ? text : `≈ ${cut}`;
}

const spans = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** "3 minutes ago", or "in 5 hours". */
export function fromNow(time: string, now: number): string {
  const distance = Date.parse(time) - now;
  const span = spans.find(([, length]) => Math.abs(distance) >= length);
  const length = span ? count(Math.trunc(Math.abs(distance) / span[1]), span[0]) : "under a minute";
  return distance > 0 ? `in ${length}` : `${length} ago`;
}

// Made on first use: loading a locale would delay the first frame.
let clock: Intl.DateTimeFormat | undefined;
let briefClock: Intl.DateTimeFormat | undefined;

/** "30 June 2027 at 14:05", in the computer's time zone. */
export function moment(time: string): string {
  clock ??= new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short" });
  return clock.format(Date.parse(time));
}

/** One agent's name, or how many there are. */
export function whom(agents: { name: string }[]): string {
  const [first] = agents;
  return first && agents.length === 1 ? first.name : count(agents.length, "agent");
}

export const namesOf = (agents: { name: string }[]): string[] => agents.map(({ name }) => name);

/** "30 Jun 2027, 14:05", for a column. */
export function briefMoment(time: string): string {
  briefClock ??= new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return briefClock.format(Date.parse(time));
}

/** For a bar's length: "42.5%". */
export function percent(part: Money, whole: Money): string {
  const total = BigInt(whole.units);
  const thousandths = total === 0n ? 0n : (BigInt(part.units) * 1000n) / total;
  return `${String(thousandths / 10n)}.${String(thousandths % 10n)}%`;
}
