<!-- A row whose button opens a native file dialog, and that then says what came of it. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import { reveal } from "../lib/focus";
  import { Task } from "../lib/task.svelte";
  import Notice from "./Notice.svelte";
  import Problem from "./Problem.svelte";
  import Row from "./Row.svelte";

  interface Props {
    title: string;
    text: string;
    label: string;
    /** Gives `null` if the owner closes the dialog. */
    action: () => Promise<T | null>;
    describe?: (result: T) => string;
    children?: Snippet;
  }

  const { title, text, label, action, describe = (path) => `Saved as ${String(path)}`, children }: Props = $props();

  const task = new Task();
  let news = $state<string>();

  async function run() {
    news = undefined;
    const result = await task.run(action);
    if (result) news = describe(result);
  }
</script>

<Row {title} {text}>
  {@render children?.()}
  <button type="button" class="compact" disabled={task.running} onclick={run}>{label}</button>
  {#snippet below()}
    <Problem failure={task.failure} />
    {#if news}<div role="status" {@attach reveal}><Notice tone="good">{news}</Notice></div>{/if}
  {/snippet}
</Row>
