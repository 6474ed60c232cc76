import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";

import { mount } from "svelte";
import App from "./App.svelte";
import { whenWorthDrawing } from "./lib/start";

void whenWorthDrawing().then(() => mount(App, { target: document.body }));
