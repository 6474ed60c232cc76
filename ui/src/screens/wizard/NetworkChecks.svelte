<script lang="ts">
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import type { NetworkReport } from "../../lib/backend";
  import { count } from "../../lib/words";

  const { result }: { result: NetworkReport } = $props();

  const passed = $derived(result.checks.filter(({ ok }) => ok));
  const failed = $derived(result.checks.filter(({ ok }) => !ok));
</script>

{#if !result.ok}
  <Problem
    title="This network isn’t ready"
    failure={{ code: "check", message: failed.map(({ name, detail }) => `${name}: ${detail}`).join("\n") }}
  />
{:else if result.firstUse}
  <Notice title="You are the first to use this network">
    Setup will also put our contracts on it, once. The review shows what that costs, before you sign.
  </Notice>
{:else}
  <Notice tone="good">The network answers, and is as expected.</Notice>
{/if}
{#if result.shortcomings.length > 0}
  <Fold title={count(result.shortcomings.length, "shortcoming")}>
    <Facts lines={result.shortcomings.map(({ of, what, cost }) => ({ label: of, text: `${what} ${cost}` }))} />
  </Fold>
{/if}
{#if passed.length > 0}
  <Fold title="{count(passed.length, 'check')} passed">
    <Facts lines={passed.map(({ name, detail }) => ({ label: name, text: detail }))} />
  </Fold>
{/if}
