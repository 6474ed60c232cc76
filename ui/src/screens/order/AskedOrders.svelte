<!-- Asks the backend which orders an action becomes, then gives them in turn. -->
<script lang="ts">
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import type { AnyOrder } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import Orders from "./Orders.svelte";

  interface Props {
    title?: string;
    ask: () => Promise<AnyOrder[]>;
    onback: () => void;
    onclose: () => void;
  }

  const { title = "Preparing the review", ask, onback, onclose }: Props = $props();

  const orders = new Live(() => null, () => ask());
</script>

{#if orders.value}
  <Orders orders={orders.value} {onback} {onclose} />
{:else}
  <Page {title} back={{ action: onback }}><Problem failure={orders.failure} /></Page>
{/if}
