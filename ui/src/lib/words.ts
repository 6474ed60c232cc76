import type { WalletKind } from "./backend";

export const walletNames: Record<WalletKind, string> = {
  ledger: "Ledger",
  trezor: "Trezor",
  practice: "practice wallet",
};

export function count(number: number, noun: string): string {
  return `${String(number)} ${noun}${number === 1 ? "" : "s"}`;
}

const relative = new Intl.RelativeTimeFormat("en");
const spans = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** "3 minutes ago", or "in 5 hours". */
export function fromNow(time: string, now: number): string {
  const distance = Date.parse(time) - now;
  const span = spans.find(([, length]) => Math.abs(distance) >= length);
  if (span) return relative.format(Math.trunc(distance / span[1]), span[0]);
  return distance > 0 ? "in under a minute" : "under a minute ago";
}
