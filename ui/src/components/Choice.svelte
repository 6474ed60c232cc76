<!-- A radio button as a card. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    group: string;
    title: string;
    text?: string;
    checked: boolean;
    disabled?: boolean;
    onchoose: () => void;
    aside?: Snippet;
  }

  const { group, title, text, checked, disabled, onchoose, aside }: Props = $props();
</script>

<label class={{ checked, disabled }}>
  <input type="radio" name={group} {checked} {disabled} onchange={onchoose} />
  <span class="grow">
    <strong>{title}</strong>
    {#if text}<span class="text muted">{text}</span>{/if}
  </span>
  {@render aside?.()}
</label>

<style>
  label {
    display: flex;
    align-items: flex-start;
    gap: 10px;
    padding: 12px 14px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    cursor: pointer;
  }
  label:hover {
    border-color: var(--edge);
  }
  label.checked {
    border-color: var(--accent);
    box-shadow: 0 0 0 1px var(--accent);
  }
  label.disabled {
    border-color: var(--line);
    background: none;
    color: var(--muted);
    cursor: default;
  }
  input {
    margin-top: 1px;
  }
  input:disabled {
    opacity: 0.4;
  }
  .text {
    display: block;
    font-size: 13px;
  }
</style>
