<script module lang="ts">
  const circle = "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15z";
  const paths = {
    alert: "M10 3 2.2 16.5h15.6zM10 8.5v3.5M10 14.2v.1",
    check: "m4.5 10.5 3.5 3.5 7.5-8",
    chevron: "m7.5 5 5 5-5 5",
    clock: `${circle}M10 6v4.2l2.7 1.6`,
    close: "m5.5 5.5 9 9m0-9-9 9",
    copy: "M7.5 7.5h9v9h-9zM12.5 5V3.5h-9v9H5",
    device:
      "M6.5 2.5h7a1.5 1.5 0 0 1 1.5 1.5v12a1.5 1.5 0 0 1-1.5 1.5h-7A1.5 1.5 0 0 1 5 16V4a1.5 1.5 0 0 1 1.5-1.5zM7.5 5.5h5v4h-5zM10 14v.1",
    done: `${circle}m-3.2 7.7 2.2 2.2 4.2-4.6`,
    file: "M11.5 2.5h-7v15h11v-11zm0 0v4h4M7.5 10.5h5m-5 3h5",
    flask: "M7.5 2.5h5M8.5 2.5v5L4 15.5a1.3 1.3 0 0 0 1.1 2h9.8a1.3 1.3 0 0 0 1.1-2l-4.5-8v-5M6 12.5h8",
    eye: "M2 10s3-5.5 8-5.5 8 5.5 8 5.5-3 5.5-8 5.5S2 10 2 10zm8-2.2a2.2 2.2 0 1 0 0 4.4 2.2 2.2 0 0 0 0-4.4z",
    info: `${circle}M10 9.5v4M10 6.7v.1`,
    limit: "M3.5 3.5h13M5.5 16.5v-3m4.5 3v-6m4.5 6v-9.5",
    pause: `${circle}M8.2 7.5v5m3.6-5v5`,
    plus: "M10 4.5v11M4.5 10h11",
    shield: "M10 2.5 4 4.8v4.7c0 3.7 2.4 6.5 6 8 3.6-1.5 6-4.3 6-8V4.8z",
    stop: `${circle}M4.7 4.7l10.6 10.6`,
    unknown: `${circle}M8 8a2 2 0 1 1 3 1.7c-.6.4-1 .8-1 1.5M10 13.7v.1`,
  };
  export type IconName = keyof typeof paths;
</script>

<script lang="ts">
  const { name, size = 18 }: { name: IconName; size?: number } = $props();
</script>

<svg width={size} height={size} viewBox="0 0 20 20" aria-hidden="true"><path d={paths[name]} /></svg>

<style>
  svg {
    display: block;
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-linecap: round;
    stroke-linejoin: round;
    stroke-width: 1.6;
  }
</style>
