<!-- Whatever the owner chose on the card of an agent on another system. -->
<script lang="ts">
  import type { AgentView, NetworkView } from "../../lib/backend";
  import Fund from "../order/Fund.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import Revoke from "../order/Revoke.svelte";
  import type { OtherAction } from "../screen";
  import GrantSession from "./GrantSession.svelte";
  import OtherMore from "./OtherMore.svelte";
  import PolicyFile from "./PolicyFile.svelte";

  interface Props {
    action: OtherAction;
    agent: AgentView;
    network: NetworkView | undefined;
    onclose: () => void;
  }

  const { action, agent, network, onclose }: Props = $props();
</script>

{#if action === "fund" && network}
  <Fund {agent} {network} {onclose} />
{:else if action === "withdraw" || action === "unfreeze"}
  <OrderFlow order={{ kind: action, agents: [agent.name] }} onback={onclose} {onclose} />
{:else if action === "revoke"}
  <Revoke agents={[agent]} onback={onclose} {onclose} />
{:else if action === "grant"}
  <GrantSession agent={agent.name} {onclose} />
{:else if action === "edit"}
  <PolicyFile {agent} {onclose} />
{:else}
  <OtherMore {agent} {onclose} />
{/if}
