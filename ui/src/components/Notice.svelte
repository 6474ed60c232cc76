<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    tone?: keyof typeof icons;
    title?: string;
    children: Snippet;
    actions?: Snippet;
  }

  const icons = { info: "info", good: "done", caution: "alert", danger: "alert" } as const;
  const { tone = "info", title, children, actions }: Props = $props();
</script>

<div class={["notice", tone]} role={tone === "danger" ? "alert" : "note"}>
  <span class="icon"><Icon name={icons[tone]} /></span>
  <div class="grow">
    {#if title}<p><strong>{title}</strong></p>{/if}
    {@render children()}
  </div>
  {#if actions}<div class="row actions">{@render actions()}</div>{/if}
</div>

<style>
  .notice {
    display: flex;
    gap: 10px;
    padding: 12px 14px;
    border-radius: var(--radius-small);
    background: var(--sunken);
    font-size: 13.5px;
    --mark: var(--muted);
  }
  .icon {
    margin-top: 1px;
    color: var(--mark);
  }
  .actions {
    align-self: center;
  }
  .good {
    background: var(--accent-soft);
    --mark: var(--accent);
  }
  .caution {
    background: var(--caution-soft);
    --mark: var(--caution);
  }
  .danger {
    background: var(--danger-soft);
    --mark: var(--danger);
  }
</style>
