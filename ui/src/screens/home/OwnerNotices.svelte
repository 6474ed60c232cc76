<!-- Agents that are about to change hands, or have. -->
<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type OwnerNotice } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { moment } from "../../lib/words";

  interface Props {
    notices: OwnerNotice[];
    oncancel: (notice: OwnerNotice) => void;
    onteam: () => void;
    onchange: () => void;
  }

  const { notices, oncancel, onteam, onchange }: Props = $props();

  const following = new Task();

  async function follow({ network, to }: OwnerNotice) {
    await following.run(() => backend.recover(network, to));
    onchange();
  }
</script>

{#each notices as notice (notice.message)}
  <Notice tone="danger" title={notice.from ? "Your agents are changing owner" : "Your agents have a new owner"}>
    {#if notice.from}
      <code>{notice.to}</code> can take them over, with their money, from {moment(notice.from)}. Only the owner’s wallet can cancel that:
      Stop all doesn’t.
    {:else}
      They belong to <code>{notice.to}</code>. This computer can’t stop or change them until it lists them under that owner.
    {/if}
    {#snippet actions()}
      {#if notice.from}
        <button type="button" class="compact" onclick={onteam}>Details</button>
        <button type="button" class="compact" onclick={() => oncancel(notice)}>Cancel it…</button>
      {:else}
        <button type="button" class="compact" disabled={following.running} onclick={() => follow(notice)}>List them so</button>
      {/if}
    {/snippet}
  </Notice>
{/each}
<Problem failure={following.failure} />
