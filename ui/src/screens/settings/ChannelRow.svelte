<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Modal from "../../components/Modal.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import { backend, type ChannelView } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { briefMoment, count } from "../../lib/words";
  import { titleOf } from "./services";

  const { channel, onremoved }: { channel: ChannelView; onremoved: () => void } = $props();

  const SUCCESS_SHOWN_MS = 8000;

  const [test, removal] = [new Task(), new Task()];
  let removing = $state(false);

  const title = $derived(titleOf(channel));
  const facts = $derived([
    channel.place && `To ${channel.place}${channel.hasButton ? ", with a Stop button" : ""}.`,
    channel.sentAt && `Last alert: ${briefMoment(channel.sentAt)}.`,
  ]);

  // Left there, it would seem to vouch for a channel that has failed since.
  $effect(() => {
    if (!test.succeeded) return;
    const timer = setTimeout(() => (test.succeeded = false), SUCCESS_SHOWN_MS);
    return () => {
      clearTimeout(timer);
    };
  });

  async function remove() {
    await removal.run(() => backend.removeAlertChannel(channel.name));
    if (removal.succeeded) onremoved();
  }
</script>

<Row {title} text={facts.filter(Boolean).join(" ")}>
  <span role="status">{#if test.succeeded}<Badge tone="good" icon="check" text="Test sent" />{/if}</span>
  <button type="button" class="compact" disabled={test.running} onclick={() => test.run(() => backend.testAlertChannel(channel.name))}>
    {test.running ? "Sending…" : "Send a test"}
  </button>
  <button type="button" class="compact" onclick={() => (removing = true)}>Remove…</button>
  {#snippet below()}
    {#if test.failure}
      <Problem title="The test wasn’t sent" failure={test.failure} />
    {:else if channel.problem}
      <Notice tone="caution" title={channel.waiting > 0 ? `${count(channel.waiting, "alert")} not sent yet` : undefined}>
        {channel.problem}
        {#if channel.kind}The app keeps trying.{/if}
      </Notice>
    {/if}
    {#if removing}
      <Modal title="Remove {title}?" confirm={{ label: "Remove", action: remove, danger: true }} oncancel={() => (removing = false)}>
        <p>No more alerts will go there{channel.hasButton ? ", and the Stop buttons already sent will do nothing" : ""}.</p>
        <Problem failure={removal.failure} />
      </Modal>
    {/if}
  {/snippet}
</Row>
