<!-- Names the recovery address, or a new owner. -->
<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import type { TeamOrder, TeamView } from "../../lib/backend";
  import OrderFlow from "../order/OrderFlow.svelte";

  interface Props {
    role: keyof typeof words;
    team: TeamView;
    closeLabel: string;
    onback: () => void;
    onclose: () => void;
  }

  const words = {
    recovery: {
      title: "Name a recovery address",
      lead: "If you lose your wallet, it can name a new owner. You then have 14 days to cancel that.",
      label: "Recovery address",
      hint: "A wallet with another seed, kept in another place.",
    },
    owner: {
      title: "Name a new owner",
      lead: "After 2 days it can take over all your agents and their money. Until then you can cancel.",
      label: "The new owner’s address",
      hint: "Read it from the new device’s own screen.",
    },
  };

  const { role, team, closeLabel, onback, onclose }: Props = $props();

  let address = $state("");
  let reviewing = $state(false);

  const { title, lead, label, hint } = $derived(words[role]);
  const order = $derived<TeamOrder>(role === "owner" ? { kind: "changeOwner", to: address } : { kind: "setRecovery", address });
</script>

{#if reviewing}
  <OrderFlow order={{ kind: "team", network: team.network, wallet: team.owner, order }} {closeLabel} onback={() => (reviewing = false)} {onclose} />
{:else}
  <Page
    {title}
    {lead}
    back={{ label: "Cancel", action: onback }}
    next={{ label: "Review", action: () => (reviewing = true), disabled: !address.trim() }}
  >
    <section class="card"><Field {label} mono placeholder="0x…" {hint} bind:value={address} /></section>
  </Page>
{/if}
