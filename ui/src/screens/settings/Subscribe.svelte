<!-- The one time that a topic is shown. -->
<script lang="ts">
  import Copy from "../../components/Copy.svelte";
  import Modal from "../../components/Modal.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import QrCode from "../../components/QrCode.svelte";
  import { backend, type ChannelView, type Subscription } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  interface Props {
    channel: ChannelView;
    subscription: Subscription;
    onclose: () => void;
  }

  const { channel, subscription, onclose }: Props = $props();

  const test = new Task();
  const send = () => test.run(() => backend.testAlertChannel(channel.name));
</script>

<Modal
  title="Subscribe on your phone"
  confirm={{ label: "Send a test", action: send, disabled: test.running }}
  cancelLabel="Done"
  oncancel={onclose}
>
  <div class="row ways">
    <QrCode rows={subscription.code} label="The topic" size={164} />
    <div class="grow stack tight">
      <p><strong>On Android,</strong> scan this code with the camera.</p>
      <p><strong>On an iPhone,</strong> tap + in ntfy and enter the topic below. Its server is {channel.place}.</p>
    </div>
  </div>
  <p class="row quote"><code class="grow">{subscription.topic}</code><Copy text={subscription.topic} label="Copy the topic" iconOnly /></p>
  {#if test.succeeded}
    <Notice tone="good">The test is sent. Check that it reached your phone before you close this: the topic is shown only now.</Notice>
  {:else if test.failure}
    <Problem failure={test.failure} />
  {:else}
    <Notice>The topic is shown only now. Whoever has it can read your alerts and stop your agents, so keep it to yourself.</Notice>
  {/if}
</Modal>

<style>
  .ways {
    gap: 20px;
  }
</style>
