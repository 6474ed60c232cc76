<script lang="ts">
  import type { MemberView } from "../../lib/backend";

  const { members, onadd, onremove }: { members: MemberView[]; onadd: () => void; onremove: (address: string) => void } = $props();

  function powers({ freezes, approves }: MemberView): string {
    if (!approves) return "Can freeze your agents.";
    const { each, daily, leftToday } = approves;
    return `Can ${freezes ? "freeze, and " : ""}approve ${each.text} at a time and ${daily.text} a day. ${leftToday.text} is left today.`;
  }
</script>

<section class="card rows">
  <div class="row">
    <div class="grow">
      <h2>Members</h2>
      <p class="muted small">They freeze, or approve held actions, with their own wallets. They can’t change a limit or withdraw.</p>
    </div>
    <button type="button" class="compact" onclick={onadd}>Add a member…</button>
  </div>
  {#each members as member (member.address)}
    {const name = $derived(member.thisComputer ? "This computer’s guardian" : member.label)}
    <div class="row">
      <div class="grow">
        <p>{#if name}<strong><bdi>{name}</bdi></strong>{/if} <code>{member.address}</code></p>
        <p class="muted small">{powers(member)}</p>
      </div>
      {#if !member.thisComputer}
        <button type="button" class="compact" aria-label="Remove {member.address}" onclick={() => onremove(member.address)}>Remove…</button>
      {/if}
    </div>
  {/each}
</section>
