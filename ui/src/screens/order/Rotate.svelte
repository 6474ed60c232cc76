<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import { type AgentView, backend, type HandoffTarget } from "../../lib/backend";
  import { namesOf, whom } from "../../lib/words";
  import Handoff from "./Handoff.svelte";

  const { agents, onback, onclose }: { agents: AgentView[]; onback: () => void; onclose: () => void } = $props();

  let agentAddress = $state("");
  let agentGas = $state("");

  const alone = $derived(agents.length === 1);
  const unfreezes = $derived(agents.some(({ state }) => state === "frozen") ? " It also ends the freeze." : "");

  const ordersFor = (handoff: HandoffTarget) =>
    backend.rotations({ agents: namesOf(agents), agentAddress, agentGas: agentGas.trim() || null, unfreeze: true, handoff });
</script>

<Handoff
  agent={alone ? whom(agents) : null}
  title="{alone ? 'A new key' : 'New keys'} for {whom(agents)}"
  lead="An old key and its handoff stop working, so each agent needs its new handoff. Limits and money stay.{unfreezes}"
  {ordersFor}
  back={{ action: onback }}
  {onclose}
>
  <Fold title="More options" open={agentAddress !== "" || agentGas !== ""}>
    <Field
      label="Gas for each new key"
      placeholder="The suggested amount"
      hint="On the direct route, an agent pays its own fees from this. Type 0 for none."
      bind:value={agentGas}
    />
    {#if alone}
      <Field
        label="The agent’s own new address"
        mono
        placeholder="Make a key for it"
        hint="The public address only. Never paste a private key."
        bind:value={agentAddress}
      />
    {/if}
  </Fold>
</Handoff>
