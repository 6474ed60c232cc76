<script lang="ts">
  import Badge, { type BadgeTone } from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Icon, { type IconName } from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import type { AgentState, AgentView } from "../../lib/backend";
  import { fromNow } from "../../lib/words";
  import type { AgentAction } from "../screen";
  import Holdings from "./Holdings.svelte";

  const { agent, now, onact }: { agent: AgentView; now: number; onact: (action: AgentAction) => void } = $props();

  const badges: Record<AgentState, { text: string; tone: BadgeTone; icon: IconName }> = {
    pending: { text: "Pending", tone: "caution", icon: "clock" },
    active: { text: "Active", tone: "good", icon: "done" },
    frozen: { text: "Frozen", tone: "caution", icon: "pause" },
    revoked: { text: "Revoked", tone: "neutral", icon: "stop" },
    expired: { text: "Expired", tone: "neutral", icon: "clock" },
    unknown: { text: "Unknown", tone: "caution", icon: "unknown" },
  };
  const reasons: Partial<Record<AgentState, string>> = {
    pending: "Its account isn’t on the chain yet. Finish its setup to create it.",
    frozen: "It can move nothing while it is frozen.",
    revoked: "Its permission has ended for good, and it can move nothing.",
    expired: "Its permission has run out, and it can move nothing.",
  };

  const id = $props.id();
  let detailed = $state(false);

  const ended = $derived(agent.state === "revoked" || agent.state === "expired");
  const lastRead = $derived(agent.readAt ? `Last read ${fromNow(agent.readAt, now)}.` : "Never read.");
  const sentence = $derived(reasons[agent.state] ?? agent.summary);
  const facts = $derived([
    ...agent.details,
    { label: "Route", text: agent.route === "direct" ? "Direct" : "Through a bundler" },
    { label: "Account", text: agent.account },
    { label: "Agent key", text: agent.signer },
    { label: "Owner", text: agent.owner },
    { label: "Permission", text: agent.permissionId },
    { label: "From the chain", text: lastRead },
  ]);
</script>

<article class="card stack" aria-labelledby={id}>
  <div class="stack tight">
    <div class="row">
      <h2 {id}><bdi>{agent.name}</bdi></h2>
      <Badge {...badges[agent.state]} />
      <span class="grow"></span>
      {#if agent.practice}
        <Badge tone="practice" icon="flask" text="Practice" />
      {:else}
        <Badge text={agent.networkLabel} />
      {/if}
    </div>
    {#if sentence}
      <p class="muted">{agent.state === "unknown" ? "When last read: " : ""}{sentence}</p>
    {/if}
  </div>

  {#if agent.state === "unknown"}
    <Notice tone="caution" title="Its state and balances are unknown. It may still be able to spend.">
      <p>{agent.problem} {lastRead}</p>
    </Notice>
  {:else if agent.state === "active" && !agent.handoffSaved}
    <Notice tone="caution">The agent can’t start until you save its handoff and give it the file.</Notice>
  {/if}

  {#if agent.assets.length > 0}<Holdings {agent} {now} />{/if}

  <div class="row">
    {#if agent.state !== "pending"}
      {#if !ended}<button type="button" class="compact" onclick={() => onact("fund")}>Fund</button>{/if}
      <button type="button" class="compact" onclick={() => onact("withdraw")}>Withdraw</button>
      {#if !ended}
        <button type="button" class="compact" onclick={() => onact("handoff")}>Save handoff</button>
      {/if}
    {/if}
    <button type="button" class="quiet" aria-expanded={detailed} onclick={() => (detailed = !detailed)}>
      Details<span class={{ turned: detailed }}><Icon name="chevron" size={14} /></span>
    </button>
    <span class="grow"></span>
    {#if agent.state !== "pending" && agent.state !== "revoked"}
      <button type="button" class="compact danger" onclick={() => onact("revoke")}>
        <Icon name="stop" size={16} />Revoke
      </button>
    {/if}
  </div>

  {#if detailed}<Facts lines={facts} />{/if}
</article>

<style>
  h2 {
    min-width: 0;
    margin-right: 2px;
    font-size: 17px;
  }
  .turned {
    transform: rotate(90deg);
  }
</style>
