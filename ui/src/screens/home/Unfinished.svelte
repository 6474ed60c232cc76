<!-- The wizard's draft and the journal's open orders, each to finish or discard. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Icon from "../../components/Icon.svelte";
  import Modal from "../../components/Modal.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Draft, type NetworkView, type OpenOrder, type Remedy } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { fromNow } from "../../lib/words";

  interface Props {
    draft: Draft | null;
    orders: OpenOrder[];
    networks: NetworkView[];
    now: number;
    oncontinue: () => void;
    onfinish: (order: OpenOrder, remedy?: Remedy) => void;
    onchange: () => void;
  }

  const { draft, orders, networks, now, oncontinue, onfinish, onchange }: Props = $props();

  const task = new Task();
  let discarding = $state.raw<OpenOrder | "draft">();

  // The wizard finishes its own order, unless that is stuck.
  const otherOrders = $derived(
    orders.filter((order) => order.waitingTransaction ?? !order.agents.includes(draft?.setup.name.trim() ?? "")),
  );

  async function discard(what: OpenOrder | "draft") {
    discarding = undefined;
    await task.run(() => (what === "draft" ? backend.saveDraft(null) : backend.discard(what.id)));
    onchange();
  }
</script>

{#snippet item(title: string, text: string, network: string, what: OpenOrder | "draft")}
  <section class="card row" aria-label={title}>
    <span class="mark"><Icon name="clock" size={22} /></span>
    <div class="grow">
      <h2><bdi>{title}</bdi></h2>
      <p class="muted small">{text}</p>
    </div>
    {#if networks.some(({ name, practice }) => practice && name === network)}
      <Badge tone="practice" icon="flask" text="Practice" />
    {/if}
    {#if what !== "draft" && what.waitingTransaction}
      <button type="button" onclick={() => onfinish(what, "cancel")}>Cancel it</button>
      <button type="button" onclick={() => onfinish(what, "speedUp")}>Speed up</button>
    {:else}
      <button type="button" onclick={() => (discarding = what)}>Discard</button>
    {/if}
    {#if what === "draft"}
      <button type="button" class="primary" onclick={oncontinue}>Continue setup</button>
    {:else}
      <button type="button" onclick={() => onfinish(what)}>Finish</button>
    {/if}
  </section>
{/snippet}

{#if draft}
  {const { name, network } = $derived(draft.setup)}
  {@render item(name.trim() || "New agent", "Its setup is unfinished. Your answers are kept.", network, "draft")}
{/if}
{#each otherOrders as order (order.id)}
  {const waits = $derived(order.waitingTransaction ? " Its transaction isn’t confirmed yet." : "")}
  {const text = $derived(`Unfinished order, started ${fromNow(order.startedAt, now)}.${waits}`)}
  {@render item(order.title, text, order.network, order)}
{/each}
<Problem title="It wasn’t discarded" failure={task.failure} />

{#if discarding}
  {const what = $derived(discarding)}
  <Modal
    title={what === "draft" ? "Discard this setup?" : "Discard this order?"}
    confirm={{ label: "Discard", danger: true, action: () => discard(what) }}
    cancelLabel="Keep it"
    oncancel={() => (discarding = undefined)}
  >
    <p>
      {what === "draft" ? "Your answers will be forgotten." : "Its remaining steps will be dropped."}
      Whatever already happened on the chain stays as it is.
    </p>
  </Modal>
{/if}

<style>
  section {
    padding-block: 14px;
  }
  .mark {
    margin-right: 4px;
    color: var(--caution);
  }
</style>
