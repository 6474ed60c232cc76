import { backend, type Failure, type Freeze, type OtherStop, type Session, type Stop, type StopPart } from "./backend";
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
  readonly byGuardian = new Task();
  readonly byWallet = new Task();
  #turn = 0;
  #underWay: Promise<unknown> = Promise.resolve();
  /** The owner is asked one thing at a time, and doesn't wait for a slow network to be asked. */
  #asks: Promise<unknown> = Promise.resolve();

  get busy(): boolean {
    return this.byGuardian.running || this.byWallet.running;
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
    this.stopWaiting();
    const turn = this.#turn;
    this.shown = true;
    this.#underWay = Promise.all([this.#underWay, this.#asks]).then(async () => {
      [this.agents, this.fromTray, this.stops, this.others, this.walletFailures] = [agents, fromTray, undefined, [], {}];
      const onpart = (part: StopPart) => this.#take(part, turn);
      const result = await this.byGuardian.run((session) => freeze(session, onpart));
      if (!result) return;
      this.stops ??= [];
      for (const own of result.stops) onpart({ own });
      for (const other of result.others) onpart({ other });
    });
  }

  /** A result may come twice: by itself, and with the whole. */
  #take(part: StopPart, turn: number): void {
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
    this.#asks = this.#asks.then(() => (turn === this.#turn ? ask() : undefined));
  }

  /** Freezes every agent of that owner's there, whatever was asked for before. */
  useWallet(stop: Stop): void {
    this.#queue(this.#turn, () => this.#askWallet(stop, backend.freezeWithWallet));
  }

  revoke(other: OtherStop): void {
    this.#queue(this.#turn, () => this.#askOwner(other));
  }

  stopWaiting(): void {
    this.#turn++;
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
