<!-- The owner's own call from a revoked account. -->
<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";

  const { agent, onback, onclose }: { agent: string; onback: () => void; onclose: () => void } = $props();

  let to = $state("");
  let data = $state("");
  let value = $state("");
  let reviewing = $state(false);
</script>

{#if reviewing}
  <OrderFlow order={{ kind: "execute", agent, to, value, data }} onback={() => (reviewing = false)} {onclose} />
{:else}
  <Page
    title="Make a call from {agent}"
    lead="For what Withdraw can’t bring home, such as a token that refuses your wallet, or a reward to claim."
    back={{ action: onback }}
    next={{ label: "Review", action: () => (reviewing = true), disabled: !to.trim() || !(data + value).trim() }}
  >
    <Notice tone="caution">No device can show this call in words. Never paste data that a stranger gave you.</Notice>
    <section class="card stack">
      <Field label="Address to call" mono placeholder="0x…" bind:value={to} />
      <Field label="Data" mono rows={3} placeholder="0x…" hint="Blank for a plain transfer of the network’s coin." bind:value={data} />
      <Field label="Coin to send with it" placeholder="None" hint="From the account, not from your wallet." bind:value={value} />
    </section>
  </Page>
{/if}
