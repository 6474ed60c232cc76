import { backend, type Failure, type Freeze, type OtherStop, type Session, type Stop } from "./backend";
import { Task } from "./task.svelte";

export const stopKey = ({ network, owner }: Stop) => `${network} ${owner}`;

/** The latest freeze. It belongs to no screen, so that it can start over any of them and disturb none. */
class Stopping {
  shown = $state(false);
  /** None is every agent. */
  agents = $state.raw<string[]>([]);
  stops = $state.raw<Stop[]>();
  others = $state.raw<OtherStop[]>([]);
  /** The key of the stop, or the name of the other agent, that the owner is being asked for. */
  asking = $state<string>();
  walletFailures = $state<Record<string, Failure | undefined>>({});
  /** The shell carries such a stop through, and the window only follows it. */
  fromTray = $state(false);
  readonly byGuardian = new Task();
  readonly byWallet = new Task();
  #turn = 0;
  #underWay: Promise<unknown> = Promise.resolve();

  get busy(): boolean {
    return this.byGuardian.running || this.byWallet.running;
  }

  start(agents: string[] = []): void {
    this.shown = true;
    const stoppingAll = this.byGuardian.running && this.agents.length === 0;
    if (!stoppingAll) this.#run(agents, false, (session) => backend.freeze(agents, session));
  }

  followTray(freeze: Promise<Freeze>): void {
    this.#run([], true, () => freeze);
  }

  /** Shows a freeze in place of any earlier one. Where the guardian can't stop all, the wallet is asked at once. */
  #run(agents: string[], fromTray: boolean, freeze: (session: Session) => Promise<Freeze>): void {
    this.stopWaiting();
    const turn = this.#turn;
    this.shown = true;
    this.#underWay = this.#underWay.then(async () => {
      [this.agents, this.fromTray, this.stops, this.others, this.walletFailures] = [agents, fromTray, undefined, [], {}];
      const { stops, others = [] } = (await this.byGuardian.run(freeze)) ?? {};
      [this.stops, this.others] = [stops, others];
      // The wallet's transfer freezes every agent, which is more than was asked for one.
      for (const stop of agents.length === 0 ? (this.stops ?? []) : []) {
        if (stop.needsWallet && turn === this.#turn) await this.#askWallet(stop);
      }
      for (const other of others) if (other.needsOwner && turn === this.#turn) await this.#askOwner(other);
    });
  }

  useWallet(stop: Stop): void {
    this.#underWay = this.#underWay.then(() => this.#askWallet(stop));
  }

  revoke(other: OtherStop): void {
    this.#underWay = this.#underWay.then(() => this.#askOwner(other));
  }

  stopWaiting(): void {
    this.#turn++;
    this.byGuardian.cancel();
    this.byWallet.cancel();
  }

  async #askWallet(stop: Stop): Promise<void> {
    const key = stopKey(stop);
    const result = await this.#ask(key, (session) => backend.freezeWithWallet(stop.network, stop.owner, session));
    if (result) this.stops = this.stops?.map((other) => (stopKey(other) === key ? result : other));
  }

  async #askOwner({ name }: OtherStop): Promise<void> {
    const result = await this.#ask(name, (session) => backend.stopWithOwner(name, session));
    if (result) this.others = this.others.map((other) => (other.name === name ? result : other));
  }

  async #ask<T>(key: string, operation: (session: Session) => Promise<T>): Promise<T | undefined> {
    [this.asking, this.shown, this.walletFailures[key]] = [key, true, undefined];
    const result = await this.byWallet.run(operation);
    [this.asking, this.walletFailures[key]] = [undefined, this.byWallet.failure];
    return result;
  }
}

export const stopping = new Stopping();
