<script lang="ts">
  import AddressCode from "../../components/AddressCode.svelte";
  import Fold from "../../components/Fold.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { assetNames } from "../../lib/assets";
  import { type AgentView, backend, type Funding, type NetworkView } from "../../lib/backend";
  import { feedbackFrom } from "../../lib/feedback";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import FundingFields from "./FundingFields.svelte";
  import OrderFlow from "./OrderFlow.svelte";

  const { agent, network, onclose }: { agent: AgentView; network: NetworkView; onclose: () => void } = $props();

  let funding = $state<Funding>({ assets: [], agentGas: "", deposit: "" });
  let reviewing = $state(false);

  const spendable = $derived(
    agent.assets
      .filter(({ quota, spendable }) => quota ?? spendable)
      .map(
        ({ address }) => assetNames(network)[network.assets.findIndex((known) => known.address === address)] ?? address,
      ),
  );
  const check = new Live(
    () => funding,
    (typed) => backend.checkFunding(network.name, typed),
  );

  async function review() {
    if ((await check.refresh())?.errors.length === 0) reviewing = true;
    else await showFirstProblem();
  }
</script>

{#if reviewing}
  <OrderFlow order={{ kind: "fund", agent: agent.name, funding }} onback={() => (reviewing = false)} {onclose} />
{:else}
  <Page
    title="Fund {agent.name}"
    lead="From your wallet. Its limits stay as they are."
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Review", action: review }}
  >
    <FundingFields
      bind:funding
      {network}
      owner={agent.owner}
      account={agent.account}
      route={agent.kind === "nexus" ? "bundler" : agent.route}
      relayed={agent.relayed}
      {spendable}
      feedback={feedbackFrom(check.value, true)}
    />
    <Fold title="Fund it from another wallet or an exchange">
      <AddressCode address={agent.account} label="The account’s address">
        Send on {network.label} only. Whatever arrives is yours, and the same limits apply to it.
      </AddressCode>
    </Fold>
    <Problem failure={check.failure} />
  </Page>
{/if}
