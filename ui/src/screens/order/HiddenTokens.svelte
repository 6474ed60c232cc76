<!-- Says, as soon as an amount is typed, that the owner's Ledger can't show that token. -->
<script lang="ts">
  import AddressCode from "../../components/AddressCode.svelte";
  import Notice from "../../components/Notice.svelte";
  import { knownAsset } from "../../lib/assets";
  import { backend, type Funding, type NetworkView } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";

  interface Props {
    funding: Funding;
    network: NetworkView;
    owner: string;
    /** Left out until the account exists: its address may still change, so nothing must be sent there. */
    account?: string;
  }

  let { funding = $bindable(), network, owner, account }: Props = $props();

  // If this fails, the review still says what the device will show.
  const hidden = new Live(
    () => [network.name, owner, { assets: funding.assets, agentGas: "", deposit: "" }] as const,
    (of) => backend.hiddenTokens(...of),
  );
  const tokens = $derived(hidden.value ?? []);
  const names = $derived(new Intl.ListFormat("en", { type: "disjunction" }).format(tokens.map(({ symbol }) => symbol)));
  const it = $derived(tokens.length > 1 ? "them" : "it");

  function leaveOut() {
    for (const payment of funding.assets) {
      const address = (knownAsset(network, payment.asset)?.address ?? payment.asset).toLowerCase();
      if (tokens.some((token) => token.address.toLowerCase() === address)) payment.amount = "";
    }
  }
</script>

{#if tokens.length > 0}
  <Notice tone="caution" title="Your Ledger can’t show {names}">
    <p>
      The device would hide the amount and the recipient, so it asks for Blind signing. Instead, send {names} to the
      account’s address from another wallet or an exchange.
      {#if !account}Once the account exists, Fund shows that address.{/if}
    </p>
    {#snippet actions()}
      <button type="button" class="compact" onclick={leaveOut}>Leave {it} out</button>
    {/snippet}
  </Notice>
  {#if account}
    <AddressCode address={account} label="The account’s address">Send on {network.label} only.</AddressCode>
  {/if}
{/if}
