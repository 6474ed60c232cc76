<!-- Which Safe is the owner. The wallet must be one of its co-signers. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Field from "../../components/Field.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type KnownSafe, type NetworkView } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";

  const ADDRESS_LENGTH = 42;

  interface Props {
    address: string;
    network: NetworkView;
    wallet: string;
    onback: () => void;
    onnext: (safe: KnownSafe) => void;
  }

  let { address = $bindable(), network, wallet, onback, onnext }: Props = $props();

  const task = new Task();
  let enrolling = $state<string>();

  const found = new Live(
    () => [address.trim(), enrolling] as const,
    async ([typed]) => {
      task.failure = undefined;
      return typed.length < ADDRESS_LENGTH ? undefined : backend.readSafe(network.name, typed);
    },
  );
  const safe = $derived(found.asking ? undefined : found.value);

  const use = async () => (await task.run(() => backend.useSafe(network.name, address, wallet)))?.address;

  async function next() {
    const used = await use();
    if (used) onnext({ network: network.name, address: used, wallet });
  }
</script>

{#if enrolling}
  {const back = () => (enrolling = undefined)}
  <OrderFlow
    order={{ kind: "enrollSafe", network: network.name, safe: enrolling, enrolled: true }}
    closeLabel="Continue"
    onback={back}
    onclose={back}
  />
{:else}
  <Page
    title="Which Safe is the owner?"
    lead="Every change then takes as many co-signers as the Safe does. Stop all still takes nobody."
    back={{ action: onback }}
    next={{ action: next, disabled: task.running }}
  >
    <div class="card">
      <Field
        label="The Safe’s address"
        mono
        placeholder="0x…"
        hint="On {network.label}."
        error={(task.failure ?? found.failure)?.message}
        bind:value={address}
      />
    </div>
    {#if safe}
      <section class="card stack tight">
        <h2>It needs {safe.threshold} of {safe.cosigners.length} co-signers</h2>
        <ul class="stack tight">
          {#each safe.cosigners as cosigner (cosigner)}
            <li class="row">
              <code class="grow">{cosigner}</code>
              {#if cosigner === wallet}<Badge tone="good" icon="device" text="Your wallet" />{/if}
            </li>
          {/each}
        </ul>
      </section>
      {#if safe.enrolled}
        <Notice tone="good">This Safe is enrolled, so each co-signer reads every order in words on their own device.</Notice>
      {:else}
        <Notice title="Orders will go through the Safe’s Transaction Builder">
          There, a device shows only data. Enrol the Safe once, and each co-signer reads orders in words instead.
          {#snippet actions()}
            <button type="button" class="compact" onclick={async () => (enrolling = await use())}>Enrol…</button>
          {/snippet}
        </Notice>
      {/if}
    {:else if found.asking && address}
      <Waiting text="Reading the Safe…" />
    {/if}
  </Page>
{/if}
