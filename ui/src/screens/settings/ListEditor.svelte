<script lang="ts">
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Tick from "../../components/Tick.svelte";
  import { backend, type Order, type RecipientList } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import Orders from "../order/Orders.svelte";
  import RecipientPicker from "./RecipientPicker.svelte";

  /** Without `list`, it makes one, whose name must not be `taken`. */
  const { list, taken, onclose }: { list?: RecipientList; taken: string[]; onclose: () => void } = $props();

  const opening = untrack(() => list);
  const names = new Live(() => null, backend.agentNames);
  const task = new Task();
  let name = $state(opening?.name ?? "");
  let recipients = $state(opening?.recipients.map(({ address }) => address).join("\n") ?? "");
  let agents = $state.raw(opening?.agents ?? []);
  let orders = $state.raw<Order[]>();

  const clashes = $derived(!list && taken.some((other) => other.toLowerCase() === name.trim().toLowerCase()));

  function follow(agent: string, follows: boolean) {
    agents = [...agents.filter((other) => other !== agent), ...(follows ? [agent] : [])];
  }

  async function save() {
    orders = await task.run(() => backend.saveList(name, recipients, agents));
    if (orders?.length === 0) onclose();
  }

  async function remove() {
    await task.run(() => backend.removeList(name));
    if (!task.failure) onclose();
  }
</script>

{#if orders?.length}
  <Orders {orders} closeLabel="Back to settings" onback={() => (orders = undefined)} {onclose} />
{:else}
  <Page
    title={list ? `The list ${list.name}` : "New recipient list"}
    lead="The agents that follow it may pay these addresses, and no others. One confirmation for each network updates them all."
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Save and update its agents", action: save, disabled: task.running || clashes }}
  >
    <section class="card stack">
      {#if !list}<Field label="Name" error={clashes ? "A list has that name already." : undefined} bind:value={name} />{/if}
      <Field
        label="Addresses"
        rows={5}
        mono
        placeholder="Nobody"
        hint="One address a line, or paste a column from a spreadsheet."
        bind:value={recipients}
      />
      <RecipientPicker bind:recipients />
    </section>
    <section class="card stack tight">
      <h2>Agents that follow it</h2>
      <p class="muted small">An agent follows one list at most. One that you untick keeps the recipients that it has.</p>
      {#each names.value ?? [] as agent (agent)}
        <Tick label={agent} bind:checked={() => agents.includes(agent), (follows) => follow(agent, follows)} />
      {/each}
    </section>
    <Problem failure={task.failure ?? names.failure} />
    {#snippet extra()}
      {#if list}<button type="button" class="quiet danger" onclick={remove}>Forget this list</button>{/if}
    {/snippet}
  </Page>
{/if}
