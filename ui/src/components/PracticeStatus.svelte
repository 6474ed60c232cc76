<script lang="ts">
  import { practiceStart, startPractice } from "../lib/practice";
  import Problem from "./Problem.svelte";
  import Waiting from "./Waiting.svelte";
</script>

{#if practiceStart.running}
  <Waiting text={practiceStart.progress?.message ?? "Starting the practice network…"} />
{/if}
<Problem title="The practice network didn’t start" failure={practiceStart.failure} onretry={startPractice} />
