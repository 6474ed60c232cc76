<!-- The way to an agent on another system: one that exists, or a new one. -->
<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Page from "../../components/Page.svelte";
  import type { AgentKind, NetworkView } from "../../lib/backend";
  import AddExisting from "./AddExisting.svelte";
  import CreateOther from "./CreateOther.svelte";

  interface Props {
    networks: NetworkView[];
    onpractice: (practice: boolean) => void;
    onclose: () => void;
  }

  const KINDS = [
    ["nexus", "Smart Sessions on Nexus", "Audited contracts, with a cap for each session’s whole life."],
    ["hosted", "Hosted Aegis", "The vendor’s service. This app has never been tried against the live one."],
    ["chaingpt", "ChainGPT’s agent wallet", "A policy file on this computer, which the agent’s own software enforces."],
  ] as const;

  const { networks, onpractice, onclose }: Props = $props();

  let kind = $state<AgentKind>("nexus");
  let way = $state<"add" | "create">();

  const onback = () => (way = undefined);
</script>

{#if way === "add"}
  <AddExisting {kind} {networks} {onback} {onclose} />
{:else if way === "create"}
  <CreateOther {kind} {networks} {onpractice} {onback} {onclose} />
{:else}
  <Page
    title="Where does the agent live?"
    lead="It joins your overview, and Stop all covers it."
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Add one that exists", action: () => (way = "add") }}
  >
    <div class="stack tight" role="radiogroup" aria-label="Kind">
      {#each KINDS as [each, title, text] (each)}
        <Choice group="kind" {title} {text} checked={kind === each} onchoose={() => (kind = each)} />
      {/each}
    </div>
    {#snippet extra()}
      {#if kind !== "chaingpt"}<button type="button" onclick={() => (way = "create")}>Create a new one</button>{/if}
    {/snippet}
  </Page>
{/if}
