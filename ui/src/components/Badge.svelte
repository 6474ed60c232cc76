<script module lang="ts">
  export type BadgeTone = "good" | "caution" | "danger" | "practice" | "neutral";
</script>

<script lang="ts">
  import Icon, { type IconName } from "./Icon.svelte";

  const { text, tone = "neutral", icon }: { text: string; tone?: BadgeTone; icon?: IconName } = $props();
</script>

<span class={["badge", tone]}>
  {#if icon}<Icon name={icon} size={14} />{/if}
  {text}
</span>

<style>
  .badge {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 5px;
    padding: 3px 10px;
    border-radius: 99px;
    background: var(--sunken);
    color: var(--muted);
    font-size: 12px;
    font-weight: 560;
    white-space: nowrap;
  }
  .good {
    background: var(--accent-soft);
    color: var(--accent);
  }
  .caution {
    background: var(--caution-soft);
    color: var(--caution);
  }
  .danger {
    background: var(--danger-soft);
    color: var(--danger);
  }
  .practice {
    background: var(--practice-soft);
    color: var(--practice);
  }
</style>
