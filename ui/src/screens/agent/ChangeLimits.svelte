<script lang="ts">
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend, type NetworkView, type PolicyForm } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import LimitsStep from "../wizard/limits/LimitsStep.svelte";

  const { agent, network, onclose }: { agent: AgentView; network: NetworkView; onclose: () => void } = $props();

  const reading = new Task();
  let form = $state<PolicyForm>();
  let reviewing = $state(false);

  async function read() {
    form = await reading.run(() => backend.limitsForm(agent.name));
  }

  void read();
</script>

{#if !form}
  <Page title="Change the limits of {agent.name}" back={{ label: "Cancel", action: onclose }}>
    {#if reading.running}<Waiting text="Reading its limits from the chain…" />{/if}
    <Problem failure={reading.failure} onretry={read} />
  </Page>
{:else if reviewing}
  <OrderFlow
    order={{ kind: "changeLimits", agent: agent.name, limits: { form } }}
    onback={() => (reviewing = false)}
    {onclose}
  />
{:else}
  <LimitsStep
    bind:form
    route={agent.route}
    {network}
    agent={agent.name}
    onback={onclose}
    onnext={() => (reviewing = true)}
  />
{/if}
