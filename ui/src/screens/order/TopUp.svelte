<script lang="ts">
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import Orders from "./Orders.svelte";

  const { agents, onclose }: { agents: string[]; onclose: () => void } = $props();

  const orders = new Live(() => agents, backend.topUpOrders);
</script>

{#if orders.value}
  <Orders orders={orders.value} onback={onclose} {onclose} />
{:else}
  <Page title="Top up" back={{ action: onclose }}><Problem failure={orders.failure} /></Page>
{/if}
