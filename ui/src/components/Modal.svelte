<script lang="ts">
  import type { Snippet } from "svelte";
  import { showModal } from "../lib/focus";
  import StopButton from "./StopButton.svelte";

  interface Props {
    title: string;
    children: Snippet;
    confirm: { label: string; action: () => unknown; danger?: boolean; disabled?: boolean };
    cancelLabel?: string;
    oncancel: () => void;
  }

  const { title, children, confirm, cancelLabel = "Cancel", oncancel }: Props = $props();
  const id = $props.id();

  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (!confirm.disabled) confirm.action();
  }
</script>

<dialog class="card" aria-labelledby={id} {oncancel} {@attach showModal}>
  <form class="stack" onsubmit={submit} novalidate autocomplete="off">
    <h2 {id}>{title}</h2>
    {@render children()}
    <div class="row buttons">
      <button type="button" onclick={oncancel}>{cancelLabel}</button>
      <button type="submit" class={["primary", { danger: confirm.danger }]} disabled={confirm.disabled}>
        {confirm.label}
      </button>
    </div>
  </form>
  <StopButton />
</dialog>

<style>
  dialog {
    width: 500px;
    max-height: calc(100vh - 2 * var(--header));
    margin: auto;
    padding: 24px;
    color: inherit;
  }
  dialog::backdrop {
    background: var(--veil);
  }
  h2 {
    font-size: 18px;
  }
  .buttons {
    justify-content: flex-end;
  }
</style>
