import { backend } from "../../lib/backend";
import type * as T from "../../lib/backend";
import { Task } from "../../lib/task.svelte";

interface Subject {
  order: T.AnyOrder | T.OpenOrder;
  remedy?: T.Remedy;
}

interface Screen {
  signing: () => T.Signing | null;
  onconfirmed: () => void;
  onfailure: (failure: T.Failure) => void;
}

/** Where an order is on its road: plan, review, sign, and how it ended. */
export class Flow {
  readonly planning = new Task();
  readonly applying = new Task();
  subject: Subject;
  review = $state.raw<T.Review>();
  outcome = $state.raw<T.Outcome>();
  /** Set while the order can't go on without the Safe that is its owner. */
  wait = $state.raw<T.SafeWait>();
  started = $state(false);
  /** The last review went stale, and this one replaces it. */
  changed = $state(false);
  /** By the warning's message, so that one that changes is acknowledged afresh. */
  acknowledged = $state<Record<string, boolean>>({});
  readonly #screen: Screen;

  constructor(subject: Subject, screen: Screen) {
    this.subject = $state.raw(subject);
    this.#screen = screen;
  }

  /** Whether the core names this as a way on from how the signing failed. */
  offers(way: T.WayOn): boolean {
    const { failure } = this.applying;
    return (failure && this.review?.waysOn[failure.code]?.includes(way)) ?? false;
  }

  prepare(): Promise<void> {
    return this.#prepare((session) => this.#plan(session));
  }

  sweep(agents: string[]): Promise<void> {
    this.subject = { order: { kind: "withdraw", agents } };
    return this.prepare();
  }

  unstick(transactions: string[], remedy: T.Remedy): Promise<void> {
    return this.#prepare(async (session) => {
      const stuck = (await backend.openOrders()).find((open) => transactions.includes(open.waitingTransaction ?? ""));
      if (stuck) this.subject = { order: stuck, remedy };
      return this.#plan(session);
    });
  }

  async sign(review: T.Review): Promise<void> {
    const { id, warnings } = review;
    this.started = true;
    const codes = warnings.filter(({ message }) => this.acknowledged[message]).map(({ code }) => code);
    const outcome = (this.outcome = await this.applying.run(async (session) => {
      const applied = await backend.apply(id, codes, session);
      if (review.safe && !applied.confirmed) await this.#lookForWait(id);
      return applied;
    }));
    if (outcome) this.subject = { order: this.subject.order };
    if (outcome?.confirmed && !outcome.cancelled) this.#screen.onconfirmed();
    const { failure } = this.applying;
    if (this.offers("reviewAgain")) await this.#prepare((session) => this.#plan(session), true);
    else if (failure) this.#screen.onfailure(failure);
  }

  cancel(): void {
    this.planning.cancel();
    this.applying.cancel();
  }

  async #lookForWait(review: string): Promise<void> {
    const wait = await backend.safeWait(review);
    if (wait && !wait.isReady) this.wait = wait;
  }

  #plan(session: T.Session): Promise<T.Review> {
    const { order, remedy } = this.subject;
    if ("kind" in order) return backend.plan(order, this.#screen.signing(), session);
    return remedy ? backend.unstick(order.id, remedy, session) : backend.resume(order.id, session);
  }

  async #prepare(plan: (session: T.Session) => Promise<T.Review>, wasStale = false): Promise<void> {
    this.review = this.outcome = this.wait = undefined;
    [this.started, this.changed] = [false, wasStale];
    this.review = await this.planning.run(async (session) => {
      const review = await plan(session);
      if (review.safe) await this.#lookForWait(review.id);
      return review;
    });
    if (this.planning.failure) this.#screen.onfailure(this.planning.failure);
  }
}
