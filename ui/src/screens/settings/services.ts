import type { ChannelView, NewChannel } from "../../lib/backend";

export type Service = NewChannel["kind"];

export const services: Record<Service, { title: string; text: string }> = {
  ntfy: { title: "ntfy", text: "A free app with no account. Alerts have a Stop button." },
  telegram: { title: "Telegram", text: "Through a bot of your own. Alerts have a Stop button." },
  slack: { title: "Slack", text: "To a channel." },
  discord: { title: "Discord", text: "To a channel." },
  webhook: { title: "Webhook", text: "To any URL." },
};

/** "Telegram", or "Telegram 2" for the second. */
export function titleOf({ kind, name }: ChannelView): string {
  return kind === null ? name : name.replace(kind, services[kind as Service].title).replace("-", " ");
}
