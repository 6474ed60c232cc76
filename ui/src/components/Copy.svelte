<script lang="ts">
  import Icon from "./Icon.svelte";

  /** `label` names the button. With `iconOnly`, only screen readers and the tooltip give it. */
  const { text, label, iconOnly }: { text: string; label: string; iconOnly?: boolean } = $props();

  let result = $state<"Copied" | "Couldn’t copy: select the text instead">();

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      result = "Copied";
    } catch {
      result = "Couldn’t copy: select the text instead";
    }
    setTimeout(() => (result = undefined), 2500);
  }
</script>

<button type="button" class={iconOnly ? "quiet icon" : "compact"} title={label} onclick={copy}>
  <Icon name={result === "Copied" ? "check" : "copy"} size={16} />
  <span class={{ unseen: iconOnly && (!result || result === "Copied") }} aria-live="polite">
    {result ?? label}
  </span>
</button>

<style>
  button {
    position: relative;
  }
  button.icon {
    min-height: 24px;
    margin-block: -2px;
    padding: 0 3px;
  }
</style>
