<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import Tick from "../../components/Tick.svelte";
  import type { TeamView } from "../../lib/backend";
  import OrderFlow from "../order/OrderFlow.svelte";

  const { team, closeLabel, onback, onclose }: { team: TeamView; closeLabel: string; onback: () => void; onclose: () => void } = $props();

  let address = $state("");
  let freeze = $state(true);
  let approves = $state(false);
  let each = $state("");
  let daily = $state("");
  let reviewing = $state(false);

  const amounts = $derived(approves ? { each, daily } : { each: "", daily: "" });
  const isFilled = $derived(address.trim() && (approves ? each.trim() && daily.trim() : freeze));
</script>

{#if reviewing}
  <OrderFlow
    order={{ kind: "team", network: team.network, wallet: team.owner, order: { kind: "addMember", address, freeze, ...amounts } }}
    {closeLabel}
    onback={() => (reviewing = false)}
    {onclose}
  />
{:else}
  <Page
    title="Add a member"
    lead="For all your agents on {team.networkLabel}. Adding a member again changes their amounts."
    back={{ label: "Cancel", action: onback }}
    next={{ label: "Review", action: () => (reviewing = true), disabled: !isFilled }}
  >
    <section class="card stack">
      <Field label="Their address" mono placeholder="0x…" hint="Have them read it from their own device." bind:value={address} />
      <Tick label="They may freeze" hint="Every agent at once. Only you can unfreeze." bind:checked={freeze} />
      <Tick label="They may approve held actions" hint="In one asset. The agent’s own limits still hold." bind:checked={approves} />
      {#if approves}
        <div class="columns">
          <Field label="Most at a time" placeholder="200 USDC" bind:value={each} />
          <Field label="Most in a day" placeholder="500 USDC" bind:value={daily} />
        </div>
      {/if}
    </section>
  </Page>
{/if}
