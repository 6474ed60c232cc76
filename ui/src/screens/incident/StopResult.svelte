<!-- How the freeze went for one owner's agents on one network, and what is left to try. -->
<script lang="ts">
  import AddressCode from "../../components/AddressCode.svelte";
  import Badge from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import type { Stop } from "../../lib/backend";
  import { stopKey, stopping } from "../../lib/stopping.svelte";

  const { stop }: { stop: Stop } = $props();

  const key = $derived(stopKey(stop));
  const facts = $derived([
    { label: "Owner", text: stop.owner },
    ...stop.transactions.map((text) => ({ label: "Transaction", text })),
  ]);
</script>

<section class="card stack">
  <h2>{stop.networkLabel}</h2>

  {#if stop.problem}
    <Notice tone="caution">{stop.problem.message}</Notice>
    {#if stopping.asking === key}
      <Waiting text={stopping.byWallet.progress?.message ?? "Turning to your wallet…"} />
    {:else}
      <Problem failure={stopping.walletFailures[key]} />
      <div class="row">
        <p class="grow muted small">Your wallet can do it too. That freezes all its agents on this network.</p>
        <button type="button" disabled={stopping.busy} onclick={() => stopping.useWallet(stop)}>Use my wallet</button>
      </div>
    {/if}
    {#if stop.hub}
      <AddressCode address={stop.hub} label="Or send zero to this address">
        From any wallet app, on {stop.networkLabel}, as the owner <code>{stop.owner}</code>.
      </AddressCode>
    {/if}
  {:else if stop.confirmations > 0}
    <Notice>The guardian couldn’t do it without your wallet. See to the guardian on the home screen.</Notice>
  {/if}

  <ul class="stack tight">
    {#each stop.agents as { name, account, stopped } (account)}
      <li class="row">
        <bdi class="grow">{name}</bdi>
        {#if stopped}
          <Badge tone="good" icon="done" text="Stopped" />
        {:else}
          <Badge tone="danger" icon="alert" text="May still be running" />
        {/if}
      </li>
    {/each}
  </ul>
  <Fold title="Details"><Facts lines={facts} /></Fold>
</section>
