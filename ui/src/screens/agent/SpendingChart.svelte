<script lang="ts">
  import type { HistoryGap, Money, Spending } from "../../lib/backend";
  import { count, percent } from "../../lib/words";

  const { spending, gaps, cap }: { spending: Spending; gaps: HistoryGap[]; cap: Money | null } = $props();

  const dates = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
  const dayOf = (date = "1970-01-01") => dates.format(Date.parse(date));
  const larger = (a: Money, b: Money) => (BigInt(b.units) > BigInt(a.units) ? b : a);

  const { days } = $derived(spending);
  const busy = $derived(days.filter(({ spent }) => spent.units !== "0"));
  const isInGap = (date: string) =>
    gaps.some(({ since, until }) => (since ?? date).slice(0, 10) <= date && date <= (until ?? date).slice(0, 10));
  const top = $derived(days.map(({ spent }) => spent).reduce(larger, cap ?? { units: "0", text: "" }));
</script>

<figure>
  <figcaption class="row">
    <span class="grow"><strong>{gaps.length > 0 ? "At least " : ""}{spending.total.text}</strong> <span class="muted">in {count(days.length, "day")}</span></span>
    <span class="muted small">{cap ? `Dashed: the daily cap, ${cap.text}` : `Busiest day: ${top.text}`}</span>
  </figcaption>
  <div class="plot" role="img" aria-label={busy.map(({ date, spent }) => `${dayOf(date)}: ${spent.text}`).join(", ")}>
    {#if cap}<div class="cap" style:bottom={percent(cap, top)}></div>{/if}
    {#each days as { date, spent } (date)}
      <div class={["day", { gap: isInGap(date) }]} title="{dayOf(date)}: {isInGap(date) ? 'at least ' : ''}{spent.text}">
        {#if spent.units !== "0"}<div class="bar" style:height={percent(spent, top)}></div>{/if}
      </div>
    {/each}
  </div>
  <p class="row muted small axis">
    <span>{dayOf(days[0]?.date)}</span>
    {#if gaps.length > 0}<span>Hatched: days that aren’t fully read</span>{/if}
    <span>{dayOf(days.at(-1)?.date)} (UTC)</span>
  </p>
</figure>

<style>
  figure {
    margin: 0;
  }
  .plot {
    position: relative;
    display: flex;
    gap: 4px;
    height: 96px;
    margin: 10px 0 4px;
    border-bottom: 1px solid var(--edge);
  }
  .day {
    display: flex;
    flex: 1;
    align-items: flex-end;
  }
  .day:hover {
    background: var(--sunken);
  }
  .day.gap {
    background: repeating-linear-gradient(135deg, var(--line) 0 2px, transparent 2px 6px);
  }
  .axis {
    justify-content: space-between;
  }
  .bar {
    width: 100%;
    min-height: 2px;
    border-radius: 3px 3px 0 0;
    background: var(--accent);
  }
  .cap {
    position: absolute;
    right: 0;
    left: 0;
    border-top: 1px dashed var(--edge);
  }
</style>
