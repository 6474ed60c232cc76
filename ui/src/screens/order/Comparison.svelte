<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import type { Change } from "../../lib/backend";

  const { changes }: { changes: Change[] } = $props();
</script>

<table class="small" aria-label="What changes">
  <thead class="muted">
    <tr><th scope="col">What changes</th><th scope="col">Now</th><th scope="col" colspan="2">After</th></tr>
  </thead>
  <tbody>
    {#each changes as { label, before, after, looser }, index (index)}
      <tr>
        <th scope="row">{label}</th>
        <td class="muted">{before}</td>
        <td>{after}</td>
        <td class="mark">{#if looser}<Badge tone="caution" icon="alert" text="Looser" />{:else}<Badge text="Tighter" />{/if}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
  }
  th,
  td {
    padding: 6px 12px 6px 0;
    border-bottom: 1px solid var(--line);
    font-weight: 400;
    text-align: left;
  }
  .mark {
    width: 1%;
    padding-right: 0;
    white-space: nowrap;
  }
</style>
