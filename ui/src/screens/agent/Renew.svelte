<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import { type AgentView, defaults } from "../../lib/backend";
  import { moment } from "../../lib/words";
  import OrderFlow from "../order/OrderFlow.svelte";

  const { agent, onclose }: { agent: AgentView; onclose: () => void } = $props();

  let until = $state(defaults.renewFor);
  let reviewing = $state(false);
</script>

{#if reviewing}
  <OrderFlow order={{ kind: "renew", agent: agent.name, until }} onback={() => (reviewing = false)} {onclose} />
{:else}
  <Page
    title="Renew {agent.name}"
    lead="Its other limits stay, and its handoff keeps working."
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Review", action: () => (reviewing = true) }}
  >
    <section class="card stack tight">
      <Field label="Expires" hint="A span from now, like 30d, or a date, like 2027-06-30." bind:value={until} />
      {#if agent.expiresAt}<p class="muted small">As things are, its permission ends on {moment(agent.expiresAt)}.</p>{/if}
    </section>
  </Page>
{/if}
