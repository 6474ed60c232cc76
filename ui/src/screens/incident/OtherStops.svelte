<!-- How the stop went for each agent on another system, and what is left to try. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import type { OtherStop } from "../../lib/backend";
  import { stopping } from "../../lib/stopping.svelte";
  import { kindNames } from "../../lib/words";

  const { others, onwithdraw }: { others: OtherStop[]; onwithdraw: (agent: string) => void } = $props();
</script>

{#snippet take({ name }: OtherStop)}
  <button type="button" class="compact" disabled={stopping.busy} onclick={() => onwithdraw(name)}>Take its money…</button>
{/snippet}

<div class="card rows">
  {#each others as other (other.name)}
    <section class="stack tight">
      <div class="row">
        <h2><bdi>{other.name}</bdi></h2>
        <span class="grow muted small">{kindNames[other.kind]}</span>
        {#if other.stopped}
          <Badge tone="good" icon="done" text="Stopped" />
        {:else}
          <Badge tone="danger" icon="alert" text="Still running" />
        {/if}
      </div>
      {#if stopping.asking === other.name}
        <Waiting text={stopping.byWallet.progress?.message ?? "Preparing its revocation…"} />
      {:else if other.problem}
        <Notice tone="caution">
          {other.problem.message}
          {#snippet actions()}
            {#if other.kind !== "chaingpt"}
              {@render take(other)}
              <button type="button" class="compact" disabled={stopping.busy} onclick={() => stopping.revoke(other)}>
                Revoke
              </button>
            {/if}
          {/snippet}
        </Notice>
        <Problem failure={stopping.walletFailures[other.name]} />
      {/if}
      {#each other.warnings as warning (warning.code)}
        <Notice tone="caution">
          {warning.message}
          {#snippet actions()}{@render take(other)}{/snippet}
        </Notice>
      {/each}
    </section>
  {/each}
</div>
