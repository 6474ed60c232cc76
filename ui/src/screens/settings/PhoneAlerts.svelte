<script lang="ts">
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import { type AddedChannel, backend } from "../../lib/backend";
  import { every, Live } from "../../lib/live.svelte";
  import AddChannel from "./AddChannel.svelte";
  import ChannelRow from "./ChannelRow.svelte";
  import Subscribe from "./Subscribe.svelte";

  const LOOK_EVERY_MS = 3000;

  let adding = $state(false);
  let added = $state.raw<AddedChannel>();

  const channels = new Live(() => null, backend.alertChannels);
  every(LOOK_EVERY_MS, () => {
    if (channels.value?.length) channels.poll();
  });

  function onadded(result: AddedChannel) {
    [adding, added] = [false, result];
    void channels.refresh();
  }
</script>

<div class="card rows">
  <Row title="Alerts on your phone" text="Tripwires, failed stops, holds, low money, low gas and expiry. They are sent while the app runs.">
    <button type="button" class="compact" onclick={() => (adding = true)}>Add alerts…</button>
  </Row>
  {#each channels.value ?? [] as channel (channel.name)}
    <ChannelRow {channel} onremoved={() => void channels.refresh()} />
  {/each}
</div>
<Problem failure={channels.failure} />

{#if adding}
  <AddChannel {onadded} oncancel={() => (adding = false)} />
{:else if added?.subscription}
  <Subscribe channel={added.channel} subscription={added.subscription} onclose={() => (added = undefined)} />
{/if}
