<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import type { BudgetView } from "../../lib/backend";
  import { fromNow, percent } from "../../lib/words";

  const AT_FIRST = 5;

  const { budgets, now }: { budgets: BudgetView[]; now: number } = $props();

  let all = $state(false);

  // A limit on one transaction has nothing to use up.
  const running = $derived(budgets.filter(({ resetsAt }) => resetsAt !== null));
  const shown = $derived(running.filter(({ binds, payee }, index) => all || index < AT_FIRST || (binds && !payee)));
</script>

{#if running.length > 0}
  <ul aria-label="Budgets">
    {#each shown as { text, cap, left, resetsAt, binds }, index (index)}
      <li>
        <p class="what"><bdi>{text}</bdi></p>
        <div>
          <p class="row">
            <span><strong>{left.text}</strong> <span class="muted">left</span></span>
            {#if binds}<Badge text={left.units === "0" ? "Used up" : "Tightest"} tone={left.units === "0" ? "caution" : "neutral"} />{/if}
            {#if resetsAt}<span class="grow muted reset">resets {fromNow(resetsAt, now)}</span>{/if}
          </p>
          <div class="meter"><div style:width={percent(left, cap)}></div></div>
        </div>
      </li>
    {/each}
  </ul>
  {#if shown.length < running.length}
    <button type="button" class="quiet" onclick={() => (all = true)}>Show all {running.length} budgets</button>
  {/if}
{/if}

<style>
  ul {
    padding: 6px 0;
    border-bottom: 1px solid var(--line);
  }
  li {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    align-items: baseline;
    padding: 4px 0;
  }
  .what {
    padding-right: 16px;
  }
  .reset {
    font-size: 12px;
    text-align: right;
  }
  .meter {
    height: 6px;
    margin: 4px 0;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }
  .meter div {
    height: 100%;
    background: var(--accent);
  }
  button {
    margin-left: -8px;
  }
</style>
