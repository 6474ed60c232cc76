<!-- What is left to do with each handoff, until its agent shows that it has it. -->
<script lang="ts">
  import Copy from "../../components/Copy.svelte";
  import Icon from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type SavedHandoff } from "../../lib/backend";
  import { every, Live } from "../../lib/live.svelte";
  import LeftoverHandoffs from "../agent/LeftoverHandoffs.svelte";
  import ReadinessRow from "../agent/ReadinessRow.svelte";
  import GatewaySwitch from "../settings/GatewaySwitch.svelte";
  import ConnectClient from "./ConnectClient.svelte";
  import LoginOffer from "./LoginOffer.svelte";

  const LOOK_MS = 4000;

  interface Props {
    handoffs: SavedHandoff[];
    practice: boolean;
    closeLabel: string;
    onclose: () => void;
  }

  const { handoffs, practice, closeLabel, onclose }: Props = $props();

  const several = $derived(handoffs.length > 1);
  const own = $derived(handoffs.every(({ kind }) => kind === "own"));
  const connections = new Live(
    () => handoffs,
    async (handoffs) => (own ? Promise.all(handoffs.map(({ agent }) => backend.connection(agent))) : undefined),
  );
  // A further copy, for an agent that has connected before, has yet to be passed on.
  const savedAt = Date.now();
  const isNews = (since: string | null) => since !== null && Date.parse(since) >= savedAt;
  const connected = $derived(connections.value?.every(({ since }) => isNews(since)));
  const tunnel = $derived(connections.value?.find(({ tunnel }) => tunnel)?.tunnel);
  // Connecting a client switches the gateway on.
  let clients = $state(0);
  const look = () => void connections.refresh();

  every(LOOK_MS, () => {
    if (!connected) connections.poll();
  });
</script>

<Page
  title={connected ? `Agent${several ? "s" : ""} connected` : several ? "The handoffs are saved" : "The handoff is saved"}
  lead={connected ? undefined : `What is left is to give ${several ? "each" : "it"} to its agent.`}
  next={{ label: closeLabel, action: onclose }}
>
  {#if own && !practice}<LoginOffer />{/if}
  {#each handoffs as { agent, path, messageForAgent }, index (path)}
    {const connection = $derived(connections.value?.[index])}
    {#if connection && isNews(connection.since)}
      <Notice tone="good">
        <bdi>{agent}</bdi> has shown that it holds its key.
        {connection.keyHeld ? "This computer keeps a copy." : "This computer keeps no copy of it."}
      </Notice>
      <LeftoverHandoffs {agent} {connection} ondeleted={look} />
    {:else}
      {#if several}<h2><bdi>{agent}</bdi></h2>{/if}
      {#if own && !connection?.tunnel}
        <ConnectClient handoff={path} onconnected={() => clients++} />
        <p class="muted small">Or hand it over yourself:</p>
      {/if}
      <div class="card rows">
        <section class="stack tight">
          <div class="row">
            <h2 class="grow">1. Put the file where the agent can read it</h2>
            <Copy text={path} label="Copy path" />
          </div>
          <p class="row quote"><Icon name="file" /><code class="grow">{path}</code></p>
          <p class="muted small">Treat it like a password. Don’t send it by chat or email.</p>
        </section>
        <section class="stack tight">
          <div class="row">
            <h2 class="grow">2. Paste this message to the agent</h2>
            <Copy text={messageForAgent} label="Copy message" />
          </div>
          <blockquote class="quote">{messageForAgent}</blockquote>
          <p class="muted small">The message holds no secret.</p>
        </section>
        {#if own && !connection?.since}
          <div><Waiting text={connections.failure?.message ?? "Waiting for its first action. You needn’t stay here."} /></div>
          <ReadinessRow {agent} onimported={look} />
        {/if}
      </div>
    {/if}
  {/each}
  {#if own}<div class="card">{#key clients}<GatewaySwitch {tunnel} />{/key}</div>{/if}
</Page>

<style>
  blockquote {
    white-space: pre-wrap;
  }
</style>
