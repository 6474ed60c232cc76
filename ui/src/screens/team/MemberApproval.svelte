<script lang="ts">
  import type { HoldStatus } from "../../lib/backend";
  import OrderFlow from "../order/OrderFlow.svelte";
  import WhichWallet from "./WhichWallet.svelte";

  const { hold, owner, onclose }: { hold: HoldStatus; owner: string; onclose: () => void } = $props();

  let wallet = $state("");
</script>

{#if wallet}
  <OrderFlow order={{ kind: "approveAsMember", hold: hold.id, wallet }} onback={() => (wallet = "")} {onclose} />
{:else}
  <WhichWallet
    title="Which wallet is the member’s?"
    lead="{hold.agent} asks to spend {hold.amount.text}. The member reads that on their own device."
    {owner}
    onback={onclose}
    onchosen={(chosen) => (wallet = chosen)}
  />
{/if}
