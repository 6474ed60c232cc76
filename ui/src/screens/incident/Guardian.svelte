<script lang="ts">
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import Modal from "../../components/Modal.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type NetworkView, type Order } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import GuardianCard from "../home/GuardianCard.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import GuardianList from "./GuardianList.svelte";
  import StopCardRow from "./StopCardRow.svelte";

  const { network, owners, onclose }: { network: NetworkView; owners: string[]; onclose: () => void } = $props();

  const replacing = new Task();
  let owner = $state(untrack(() => owners[0] ?? ""));
  let amount = $state("");
  let other = $state("");
  let order = $state.raw<Order>();
  let askingToReplace = $state(false);

  const of = $derived({ network: network.name, owner });
  const status = new Live(
    () => [network.name, order === undefined] as const,
    async ([name]) => (await backend.guardians(name))[0],
  );

  async function replace() {
    askingToReplace = false;
    await replacing.run(backend.replaceGuardian);
    await status.refresh();
  }

  const refill = () => (order = { kind: "fundGuardian", ...of, amount });
  const giveBack = () => (order = { kind: "returnGuardianGas", ...of });
</script>

{#if order}
  <OrderFlow
    {order}
    closeLabel="Back to the guardian"
    onback={() => (order = undefined)}
    onclose={() => ([order, amount, other] = [undefined, "", ""])}
  />
{:else}
  <Page
    title="The guardian"
    lead="A key on this computer that can freeze your agents, and nothing else. It also pays to send the orders that you sign in words."
    back={{ action: onclose }}
  >
    {#if status.value}
      {const guardian = $derived(status.value)}
      <GuardianCard {guardian} />
      {#if owners.length > 1}
        <label class="row small">
          For the wallet
          <select class="control mono" bind:value={owner}>
            {#each owners as address (address)}<option>{address}</option>{/each}
          </select>
        </label>
      {/if}
      <div class="card rows">
        {#if !guardian.suspicion}
          <Field
            label="Gas to send it"
            unit={network.assets[0]?.symbol}
            placeholder="Enough for many stops"
            hint="By a plain transfer, which a device shows in full."
            bind:value={amount}
          >
            {#snippet action()}<button type="button" class="primary" onclick={refill}>Refill…</button>{/snippet}
          </Field>
        {/if}
        <Row title="Return its gas" text="Sends it back to your wallet. Stop all then needs your device.">
          <button type="button" class="compact" onclick={giveBack}>Return…</button>
        </Row>
        {#if !network.practice}
          <Row title="Replace its key" text="If it may be stolen. The new key serves every network but practice.">
            <button type="button" class="compact" onclick={() => (askingToReplace = true)}>Replace…</button>
            {#snippet below()}<Problem failure={replacing.failure} />{/snippet}
          </Row>
        {/if}
      </div>
      <GuardianList
        {...of}
        ours={guardian.address}
        bind:other
        onchange={(address, remove) => (order = { kind: "changeGuardians", ...of, address, remove })}
      />
      <div class="card rows"><StopCardRow /></div>
    {:else if status.failure}
      <Problem failure={status.failure} onretry={() => status.refresh()} />
    {:else}
      <Waiting text="Reading the guardian from {network.label}…" />
    {/if}
  </Page>
{/if}

{#if askingToReplace}
  <Modal
    title="Replace this computer’s guardian?"
    confirm={{ label: "Replace", danger: true, action: replace }}
    oncancel={() => (askingToReplace = false)}
  >
    <p>
      On each network you then add the new one, refill it, and remove the old. Until then, Stop all needs your wallet.
      Return any gas first: it stays on the old key.
    </p>
  </Modal>
{/if}
