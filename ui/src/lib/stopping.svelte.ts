import { backend, type Failure, type Session, type Stop } from "./backend";
import { Task } from "./task.svelte";

export const stopKey = ({ network, owner }: Stop) => `${network} ${owner}`;

/** The latest freeze. It belongs to no screen, so that it can start over any of them and disturb none. */
class Stopping {
  shown = $state(false);
  /** None is every agent. */
  agents = $state.raw<string[]>([]);
  stops = $state.raw<Stop[]>();
  /** The key of the stop that the wallet is being asked for. */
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

  followTray(stops: Promise<Stop[]>): void {
    this.#run([], true, () => stops);
  }

  /** Shows a freeze in place of any earlier one. Where the guardian can't stop all, the wallet is asked at once. */
  #run(agents: string[], fromTray: boolean, freeze: (session: Session) => Promise<Stop[]>): void {
    this.stopWaiting();
    const turn = this.#turn;
    this.shown = true;
    this.#underWay = this.#underWay.then(async () => {
      [this.agents, this.fromTray, this.stops, this.walletFailures] = [agents, fromTray, undefined, {}];
      this.stops = await this.byGuardian.run(freeze);
      // The wallet's transfer freezes every agent, which is more than was asked for one.
      for (const stop of agents.length === 0 ? (this.stops ?? []) : []) {
        if (stop.needsWallet && turn === this.#turn) await this.#askWallet(stop);
      }
    });
  }

  useWallet(stop: Stop): void {
    this.#underWay = this.#underWay.then(() => this.#askWallet(stop));
  }

  stopWaiting(): void {
    this.#turn++;
    this.byGuardian.cancel();
    this.byWallet.cancel();
  }

  async #askWallet(stop: Stop): Promise<void> {
    const key = (this.asking = stopKey(stop));
    this.shown = true;
    this.walletFailures[key] = undefined;
    const result = await this.byWallet.run((session) => backend.freezeWithWallet(stop.network, stop.owner, session));
    this.walletFailures[key] = this.byWallet.failure;
    this.asking = undefined;
    if (result) this.stops = this.stops?.map((other) => (stopKey(other) === key ? result : other));
  }
}

export const stopping = new Stopping();
