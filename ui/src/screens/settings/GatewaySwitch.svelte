<script lang="ts">
  import Copy from "../../components/Copy.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import Tick from "../../components/Tick.svelte";
  import { backend, type GatewayView } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  /** `tunnel` is for an agent on a server. */
  const { tunnel }: { tunnel?: string | null } = $props();

  const task = new Task();
  let gateway = $state.raw<GatewayView>();

  async function settle(enabled: boolean | null) {
    gateway = (await task.run(() => backend.switchGateway(enabled))) ?? gateway;
  }

  void settle(null);
</script>

<div class="stack tight">
  {#if gateway}
    <Tick
      label="Let agents reach this app"
      hint="While it runs, they can pay with no gas of their own, ask for your approval, and leave memos. They can change no limit. It listens on this computer only, at {gateway.url}."
      bind:checked={() => gateway?.enabled ?? false, settle}
    />
    {#if gateway.problem}<Notice tone="caution">{gateway.problem}</Notice>{/if}
    {#if gateway.enabled && tunnel}
      <p class="muted small">This agent is on a server. Run this here, with your login there, and leave it running:</p>
      <div class="row"><code class="grow quote">{tunnel}</code><Copy text={tunnel} label="Copy" /></div>
    {/if}
  {/if}
  <Problem failure={task.failure} />
</div>
