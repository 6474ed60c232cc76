<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Page from "../../components/Page.svelte";
  import { type AgentView, backend } from "../../lib/backend";
  import OrderFlow from "./OrderFlow.svelte";

  const { agent, onclose }: { agent: AgentView; onclose: () => void } = $props();

  let withdraw = $state(true);
  let reviewing = $state(false);
</script>

{#if reviewing}
  <OrderFlow
    plan={(session) => backend.plan({ kind: "revoke", agents: [agent.name], withdraw }, session)}
    danger
    onback={() => (reviewing = false)}
    {onclose}
  />
{:else}
  <Page
    title="Revoke {agent.name}?"
    lead="Once the network confirms it, the agent can move nothing. This can’t be undone."
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Review", action: () => (reviewing = true) }}
  >
    <div class="stack tight" role="radiogroup" aria-label="The money in its account">
      <Choice
        group="withdraw"
        title="Revoke and take everything back"
        text="The account’s balances and its deposit return to your wallet, in the same confirmation."
        checked={withdraw}
        onchoose={() => (withdraw = true)}
      />
      <Choice
        group="withdraw"
        title="Only revoke"
        text="The money stays in the account, where only you can reach it. Withdraw it whenever you like."
        checked={!withdraw}
        onchoose={() => (withdraw = false)}
      />
    </div>
  </Page>
{/if}
