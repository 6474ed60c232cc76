<!-- Orders in turn: one for each owner on each network. -->
<script lang="ts">
  import type { Failure, AnyOrder } from "../../lib/backend";
  import OrderFlow from "./OrderFlow.svelte";

  interface Props {
    orders: AnyOrder[];
    position?: number;
    /** For the last order. */
    closeLabel?: string;
    intercept?: (failure: Failure) => void;
    onback: () => void;
    onclose: () => void;
  }

  let { orders, position = $bindable(0), closeLabel, intercept, onback, onclose }: Props = $props();

  const order = $derived(orders[position]);
  const next = $derived(position + 1 < orders.length ? () => void position++ : undefined);
</script>

{#key position}
  {#if order}
    <OrderFlow
      {order}
      {intercept}
      closeLabel={next ? `On to order ${String(position + 2)} of ${String(orders.length)}` : closeLabel}
      onback={position === 0 ? onback : onclose}
      onskip={next}
      onclose={next ?? onclose}
    />
  {/if}
{/key}
