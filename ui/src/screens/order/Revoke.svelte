<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Page from "../../components/Page.svelte";
  import { type AgentView, backend } from "../../lib/backend";
  import { namesOf, whom } from "../../lib/words";
  import AskedOrders from "./AskedOrders.svelte";

  const { agents, onback, onclose }: { agents: AgentView[]; onback: () => void; onclose: () => void } = $props();

  let withdraw = $state(true);
  let reviewing = $state(false);

  const own = $derived(agents.every(({ kind }) => kind === "own"));
</script>

{#if reviewing}
  <AskedOrders ask={() => backend.revocations(namesOf(agents), withdraw)} onback={() => (reviewing = false)} {onclose} />
{:else}
  <Page
    title="Revoke {whom(agents)}?"
    lead="Once the network confirms it, a revoked agent can move nothing. This can’t be undone."
    back={{ action: onback }}
    next={{ label: "Review", action: () => (reviewing = true) }}
  >
    <div class="stack tight" role="radiogroup" aria-label="The money in its account">
      <Choice
        group="withdraw"
        title="Revoke and take everything back"
        text="The account’s balances and its deposit return to your wallet, in {own ? 'the same' : 'another'} confirmation."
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
