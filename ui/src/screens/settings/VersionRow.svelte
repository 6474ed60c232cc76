<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import Tick from "../../components/Tick.svelte";
  import { type About, backend, type UpdateOffer } from "../../lib/backend";
  import { reveal } from "../../lib/focus";
  import { Task } from "../../lib/task.svelte";

  const { onupdate }: { onupdate: (offer: UpdateOffer) => void } = $props();

  const setting = new Task();
  const search = new Task();
  let about = $state.raw<About>();
  let isNewest = $state(false);

  async function settle(checks: boolean | null) {
    about = (await setting.run(() => backend.about(checks))) ?? about;
  }

  async function look() {
    const offer = await search.run(backend.findUpdate);
    isNewest = offer === null;
    if (offer) onupdate(offer);
  }

  void settle(null);
</script>

{#if about?.checks === null}
  <Row title="Version {about.version}" text="Updates are off in this build. Install a newer release to update it." />
{:else if about}
  <Row title="Version {about.version}" text="An update is installed only when you say so, and only if its signature holds.">
    <button type="button" class="compact" disabled={search.running} onclick={look}>
      {search.running ? "Looking…" : "Look for updates"}
    </button>
    {#snippet below()}
      <Tick small label="Look once a day" bind:checked={() => about?.checks ?? false, settle} />
      <Problem failure={search.failure} />
      {#if isNewest}<div role="status" {@attach reveal}><Notice tone="good">There is nothing newer.</Notice></div>{/if}
    {/snippet}
  </Row>
{/if}
<Problem failure={setting.failure} />
