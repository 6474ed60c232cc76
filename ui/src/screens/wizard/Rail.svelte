<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../../components/Icon.svelte";
  import { type Step, stepOrder, steps } from "./draft";

  interface Props {
    step: Step;
    answers: Partial<Record<Step, string>>;
    /** Once signing has begun, the way back is the page's own. */
    locked: boolean;
    saved: boolean;
    ongo: (step: Step) => void;
    onclose: () => void;
    children: Snippet;
  }

  const { step, answers, locked, saved, ongo, onclose, children }: Props = $props();

  const position = $derived(stepOrder.indexOf(step));
</script>

<nav aria-label="Setup steps">
  <ol class="grow">
    {#each stepOrder as each, index (each)}
      {const past = $derived(index < position)}
      <li aria-current={each === step ? "step" : undefined} class={{ past }}>
        <button type="button" disabled={!past || locked} onclick={() => ongo(each)}>
          <span class="number">
            {#if past}<Icon name="check" size={14} />{:else}{index + 1}{/if}
          </span>
          <span class="grow">
            {steps[each]}
            {#if past && answers[each]}<bdi class="answer muted">{answers[each]}</bdi>{/if}
          </span>
        </button>
      </li>
    {/each}
  </ol>
  {@render children()}
  {#if !locked}
    <button type="button" class="quiet leave" onclick={onclose}>{saved ? "Save and close" : "Close"}</button>
  {/if}
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 208px;
    padding: 22px 12px 15px;
    overflow-y: auto;
    border-right: 1px solid var(--line);
    background: var(--surface);
  }
  li button {
    gap: 10px;
    width: 100%;
    height: 48px;
    padding: 0 10px;
    border: 0;
    background: none;
    color: var(--muted);
    font-size: 13.5px;
    line-height: 1.3;
    opacity: 1;
    text-align: left;
  }
  .past button {
    color: var(--ink);
  }
  [aria-current] button {
    background: var(--accent-soft);
    color: var(--accent);
  }
  .number {
    display: grid;
    flex: none;
    place-items: center;
    width: 22px;
    height: 22px;
    border-radius: 50%;
    background: var(--sunken);
    font-size: 11.5px;
  }
  .past .number {
    background: var(--accent-soft);
    color: var(--accent);
  }
  [aria-current] .number {
    background: var(--accent);
    color: var(--on-strong);
  }
  .answer {
    display: block;
    overflow: hidden;
    font-size: 12px;
    font-weight: 400;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .leave {
    align-self: flex-start;
  }
</style>
