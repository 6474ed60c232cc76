import { backend, type Failure, type Freeze, type OtherStop, type Session, type StandingStop, type Stop, type StopPart } from "./backend";
import { Task } from "./task.svelte";

export const stopKey = ({ network, owner }: Pick<Stop, "network" | "owner">) => `${network} ${owner}`;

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
  /** Each freeze has its own, so that none waits for an earlier one to end. */
  byGuardian = $state.raw(new Task());
  readonly byWallet = new Task();
  #turn = 0;
  #mayAsk = true;
  /** The owner is asked one thing at a time, and doesn't wait for a slow network to be asked. */
  #asks: Promise<unknown> = Promise.resolve();

  get busy(): boolean {
    return this.byGuardian.running || this.byWallet.running;
  }

  get allStopped(): boolean {
    if (!this.stops || this.byGuardian.failure) return false;
    return [...this.stops, ...this.others].every(({ holds }) => holds);
  }

  get foundNone(): boolean {
    return this.stops?.length === 0 && this.others.length === 0;
  }

  start(agents: string[] = []): void {
    this.shown = true;
    const stoppingAll = this.byGuardian.running && this.agents.length === 0;
    if (!stoppingAll) this.#run(agents, false, (session, onpart) => backend.freeze(agents, session, onpart));
  }

  followTray(freeze: Promise<Freeze>): void {
    this.#run([], true, () => freeze);
  }

  /** Shows a freeze in place of any earlier one, and each of its results as that comes. */
  #run(agents: string[], fromTray: boolean, freeze: (session: Session, onpart: (part: StopPart) => void) => Promise<Freeze>): void {
    const turn = this.#begin(agents, fromTray);
    const onpart = (part: StopPart) => this.#take(part, turn);
    void this.byGuardian
      .run((session) => freeze(session, onpart))
      .then((result) => {
        if (!result || turn !== this.#turn) return;
        this.stops ??= [];
        for (const own of result.stops) onpart({ own });
        for (const other of result.others) onpart({ other });
      });
  }

  #begin(agents: string[], fromTray: boolean): number {
    this.stopWaiting();
    [this.shown, this.byGuardian] = [true, new Task()];
    [this.agents, this.fromTray, this.stops, this.others, this.walletFailures] = [agents, fromTray, undefined, [], {}];
    this.#mayAsk = true;
    return ++this.#turn;
  }

  /** Has the wallet carry out a stop that stands, and no more than that. */
  finish({ agents, forWallet }: StandingStop): void {
    this.#take({ own: forWallet }, this.#begin(agents, false));
  }

  /** A result may come twice: by itself, and with the whole. */
  #take(part: StopPart, turn: number): void {
    if (turn !== this.#turn) return;
    if ("own" in part) {
      const stop = part.own;
      if (this.stops?.some((known) => stopKey(known) === stopKey(stop))) return;
      this.stops = [...(this.stops ?? []), stop];
      if (stop.needsWallet) this.#queue(turn, () => this.#askWallet(stop, backend.stopWithWallet));
    } else if (!this.others.some(({ name }) => name === part.other.name)) {
      this.others = [...this.others, part.other];
      if (part.other.needsOwner) this.#queue(turn, () => this.#askOwner(part.other));
    }
  }

  #queue(turn: number, ask: () => Promise<void>): void {
    this.#asks = this.#asks.then(() => (turn === this.#turn && this.#mayAsk ? ask() : undefined));
  }

  /** Freezes every agent of that owner's there, whatever was asked for before. */
  useWallet(stop: Stop): void {
    this.#mayAsk = true;
    this.#queue(this.#turn, () => this.#askWallet(stop, backend.freezeWithWallet));
  }

  revoke(other: OtherStop): void {
    this.#mayAsk = true;
    this.#queue(this.#turn, () => this.#askOwner(other));
  }

  /** The stop itself stands. What is known of it still comes in, but the owner is asked nothing more. */
  stopWaiting(): void {
    this.#mayAsk = false;
    this.byGuardian.cancel();
    this.byWallet.cancel();
  }

  async #askWallet(stop: Stop, how: typeof backend.stopWithWallet): Promise<void> {
    const key = stopKey(stop);
    const result = await this.#ask(key, (session) => how(stop.network, stop.owner, session));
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
