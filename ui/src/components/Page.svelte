<!-- One question, with its buttons always in view. Enter presses the primary one. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { takeFocus } from "../lib/focus";

  interface Props {
    title: string;
    lead?: string;
    children: Snippet;
    /** Stays in view above the buttons. */
    pinned?: Snippet;
    /** Lesser buttons, beside Back. */
    extra?: Snippet;
    back?: { label?: string; action: () => void };
    next?: { label?: string; action: () => unknown; disabled?: boolean; danger?: boolean };
  }

  const { title, lead, children, pinned, extra, back, next }: Props = $props();

  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (next && !next.disabled) next.action();
  }
</script>

<form onsubmit={submit} novalidate autocomplete="off">
  <div class="scroller">
    <div class="column stack">
      <header>
        {#key title}<h1 tabindex="-1" {@attach takeFocus}>{title}</h1>{/key}
        {#if lead}<p class="muted">{lead}</p>{/if}
      </header>
      {@render children()}
    </div>
  </div>
  <footer>
    <div class="column">
      {@render pinned?.()}
      <div class="row">
        {#if back}<button type="button" onclick={back.action}>{back.label ?? "Back"}</button>{/if}
        {@render extra?.()}
        <span class="grow"></span>
        {#if next}
          <button type="submit" class={["primary", { danger: next.danger }]} disabled={next.disabled}>
            {next.label ?? "Continue"}
          </button>
        {/if}
      </div>
    </div>
  </footer>
</form>

<style>
  form {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
  .scroller {
    position: relative;
    flex: 1;
    padding: 32px 28px;
    overflow-y: auto;
    scroll-padding: 40px;
  }
  .column {
    max-width: 700px;
    margin: 0 auto;
  }
  header {
    margin-bottom: 4px;
  }
  header p {
    margin-top: 6px;
  }
  footer {
    padding: 12px 28px;
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  footer .row {
    min-height: 38px;
  }
  @media (height < 680px) {
    .scroller {
      padding-block: 20px;
    }
  }
</style>
