<script lang="ts">
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type UpdateOffer } from "../../lib/backend";
  import { stopping } from "../../lib/stopping.svelte";
  import { Task } from "../../lib/task.svelte";

  const { offer, onclose }: { offer: UpdateOffer; onclose: () => void } = $props();

  const download = new Task();
  const installation = new Task();
  const restart = new Task();
  let percent = $state<number>();

  // Leaving the page, as after a stop, must not end in a restart.
  let shown = true;
  $effect(() => () => {
    shown = false;
    download.cancel();
  });

  const isUndisturbed = () => shown && !stopping.shown;

  async function install() {
    percent = installation.failure = undefined;
    await download.run((session) => backend.downloadUpdate(offer.version, (now) => (percent = now), session));
    if (download.succeeded && isUndisturbed()) await installation.run(backend.installUpdate);
    if (installation.succeeded && isUndisturbed()) await restart.run(backend.restart);
  }
</script>

<Page
  title="Update to version {offer.version}"
  lead="The app checks its signature, installs it and restarts. Your agents keep working, and your data stays."
  back={{ label: download.running ? "Cancel" : installation.running ? "Back" : "Not now", action: onclose }}
  next={installation.succeeded
    ? { label: "Restart", action: () => restart.run(backend.restart) }
    : { label: "Install and restart", action: install, disabled: download.running || installation.running }}
>
  <section class="card stack tight">
    <h2>What’s new</h2>
    <p class="notes"><bdi>{offer.notes || "This release came with no notes."}</bdi></p>
  </section>
  <p class="muted small">The notes come from the update server, and aren’t signed. No update ever needs your recovery phrase.</p>
  {#snippet pinned()}
    <div class="status">
      {#if download.running}
        <label class="row muted">
          Downloading{percent === undefined ? "…" : `, ${String(percent)}%`}
          {#if percent !== undefined}<progress class="grow" max="100" value={percent}></progress>{/if}
        </label>
      {:else if installation.running}
        <Waiting text="Installing. Your system may ask for your password." />
      {:else if installation.succeeded}
        <p class="muted" role="status">It is installed, and takes effect when the app restarts.</p>
      {/if}
      <Problem failure={download.failure ?? installation.failure ?? restart.failure} />
    </div>
  {/snippet}
</Page>

<style>
  .notes {
    white-space: pre-line;
  }
  .status:has(*) {
    margin-bottom: 12px;
  }
  progress {
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: var(--line);
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
</style>
