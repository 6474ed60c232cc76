<!-- Chooses or connects a wallet that isn't the owner's. -->
<script lang="ts">
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import WalletStep from "../wizard/WalletStep.svelte";

  interface Props {
    title: string;
    lead: string;
    /** The owner's address, which isn't offered. */
    owner: string;
    onback: () => void;
    onchosen: (address: string) => void;
  }

  const { title, lead, owner, onback, onchosen }: Props = $props();

  let chosen = $state("");

  const known = new Live(
    () => null,
    () => Promise.all([backend.networks(), backend.wallets()]),
  );
</script>

{#if known.value}
  {const [networks, wallets] = $derived(known.value)}
  <WalletStep
    bind:owner={chosen}
    enrolled={wallets.filter(({ address }) => address !== owner)}
    {networks}
    asking={{ title, lead }}
    onpractice={() => undefined}
    {onback}
    onnext={() => onchosen(chosen)}
  />
{:else}
  <Page {title} {lead} back={{ action: onback }}><Problem failure={known.failure} /></Page>
{/if}
