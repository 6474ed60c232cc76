<script lang="ts">
  import type { AgentState } from "../lib/backend";
  import Badge, { type BadgeTone } from "./Badge.svelte";
  import type { IconName } from "./Icon.svelte";

  const { state }: { state: AgentState } = $props();

  const badges: Record<AgentState, { text: string; tone: BadgeTone; icon: IconName }> = {
    pending: { text: "Pending", tone: "caution", icon: "clock" },
    active: { text: "Active", tone: "good", icon: "done" },
    frozen: { text: "Frozen", tone: "caution", icon: "pause" },
    revoked: { text: "Revoked", tone: "neutral", icon: "stop" },
    expired: { text: "Expired", tone: "neutral", icon: "clock" },
    unknown: { text: "Unknown", tone: "caution", icon: "unknown" },
  };
</script>

<Badge {...badges[state]} />
