import { SvelteMap } from "svelte/reactivity";
import { type Alert, backend, type Failure, type Freeze } from "./backend";
import { stopping } from "./stopping.svelte";

/** Tripwires that went off, until the owner dismisses them. */
export const alerts = $state<Alert[]>([]);

/** How often notices have come, for screens that then look again. */
export const notices = $state({ count: 0 });

/** For which RPC the app is waiting, if any. */
export const rpc = $state<{ waiting: string | null }>({ waiting: null });

/** By account: since when an agent had gone unwatched as the app opened. */
export const gaps = new SvelteMap<string, string | null>();

/** The tray's stops that haven't ended, oldest first. */
const awaited: { resolve: (freeze: Freeze) => void; reject: (failure: Failure) => void }[] = [];

export function followNews(): void {
  void backend.followNews((news) => {
    if (news.kind === "alert") alerts.push(news.what);
    else if (news.kind === "notices") notices.count += 1;
    else if (news.kind === "wentUnwatched") for (const agent of news.what) gaps.set(agent.account, agent.unwatchedSince);
    else if (news.kind === "waiting") rpc.waiting = news.what;
    else if (news.kind === "stopped") awaited.shift()?.resolve(news.what);
    else if (news.kind === "stopFailed") awaited.shift()?.reject(news.what);
    else stopping.followTray(new Promise((resolve, reject) => awaited.push({ resolve, reject })));
  });
}
