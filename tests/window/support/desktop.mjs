// A desktop of the test's own, and the real app on it under WebDriver.
import assert from "node:assert/strict";
import { join } from "node:path";

import { Builder } from "selenium-webdriver";

import { desktopProgram, tools } from "../../support/paths.mjs";
import { atEnd, freePort, run, start, until } from "../../support/process.mjs";
import { pressCloseButton } from "./close-button.mjs";
import { watchMessages } from "./messages.mjs";
import { trayHost } from "./tray-host.mjs";
import { Window } from "./window.mjs";

const TRAY_MENU = "/org/ayatana/NotificationItem/tray_icon_tray_app_aegis_owner/Menu";

/** A display and a session bus, so that nothing reaches the developer's own. */
export async function newDesktop(owner) {
  const screen = start("Xvfb", ["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]);
  const [, display] = await screen.printed(/^(\d+)\n/);
  const busConfig = owner.home.write(
    "bus.conf",
    `<busconfig><listen>unix:dir=${owner.home.dir}</listen><policy context="default">
      <allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`,
  );
  const bus = start("dbus-daemon", ["--config-file", busConfig, "--nofork", "--print-address"]);
  const [, busAddress] = await bus.printed(/^(.+)\n/);
  const env = {
    ...owner.home.env,
    DISPLAY: `:${display}`,
    GDK_BACKEND: "x11",
    DBUS_SESSION_BUS_ADDRESS: busAddress,
    GSETTINGS_BACKEND: "memory",
    NO_AT_BRIDGE: "1",
    // Xvfb has no GPU, and emulating one is slow.
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    // A driver's session wouldn't outlive the app's replacing itself.
    AEGIS_OWNER_RENEW_AFTER: "0",
  };

  async function xdotool(...args) {
    const { status, stdout } = await run("xdotool", args, { env });
    return status === 0 && stdout;
  }

  /** Types a path into the native file dialog with this title, and accepts it. */
  async function chooseFile(title, path) {
    const find = () => xdotool("search", "--onlyvisible", "--name", title);
    const dialog = (await until(`the dialog "${title}"`, find)).trim();
    assert.notEqual(await xdotool("windowfocus", "--sync", dialog), false);
    await xdotool("key", "ctrl+l", "ctrl+a");
    await xdotool("type", "--delay", "30", path);
    // GTK ignores Enter until it has looked the path up.
    await until("the dialog to close", async () => {
      await xdotool("key", "Return", "sleep", "1");
      return !(await find());
    });
  }

  const resize = (app, width, height) =>
    until("the new size", async () => {
      await xdotool("search", "--onlyvisible", "--name", "^Aegis Owner$", "windowsize", String(width), String(height));
      return app.driver.executeScript(`return innerWidth === ${width}`);
    });

  /** Stands for the desktop's panel, which shows notifications and the tray. Start it before the app. */
  async function panel() {
    const monitor = start("dbus-monitor", ["--session", "member=Notify"], { env });
    await monitor.printed(/NameLost/);
    const { icons, stop: removeTray } = await trayHost(busAddress);

    async function choose(label) {
      function call(method, ...args) {
        const menu = ["--session", "--print-reply", `--dest=${icons.at(-1)}`, TRAY_MENU];
        return run("dbus-send", [...menu, `com.canonical.dbusmenu.${method}`, ...args], { env });
      }
      // Until a new app has shown its icon, the latest may be that of one which has ended.
      const item = await until(`"${label}" in the tray`, async () => {
        const layout = icons.length > 0 && (await call("GetLayout", "int32:0", "int32:-1", "array:string:label"));
        return layout && layout.stdout.split("int32 ").find((entry) => entry.includes(`"${label}"`));
      });
      await call("Event", `int32:${parseInt(item)}`, "string:clicked", "variant:int32:0", "uint32:0");
    }
    return { notified: monitor.printed, output: monitor.output, choose, icons, removeTray };
  }

  const findWindow = async (title) => Number((await xdotool("search", "--onlyvisible", "--name", title)) || 0);

  /** Presses the window's close button, once there is a window. */
  const closeWindow = async () => pressCloseButton(display, await until("the window", () => findWindow("^Aegis Owner$")));

  /** Presses keys in the native question with this title, whose first button has the focus. */
  async function answer(title, ...keys) {
    const dialog = await until(`the question "${title}"`, () => findWindow(title));
    assert.notEqual(await xdotool("windowfocus", "--sync", String(dialog)), false);
    await xdotool("sleep", "0.3", "key", ...keys);
    await until("the question to close", async () => !(await findWindow(title)));
  }

  /** The app as a plain process, with no driver. */
  const startApp = (...flags) => start(desktopProgram, ["--data-dir", owner.dataDir, ...flags], { env });

  /** Starts the app, with `extraEnv` added to its environment. `application` is a program that runs it. */
  async function launch(extraEnv, application = desktopProgram) {
    const [port, nativePort] = [await freePort(), await freePort()];
    const ports = ["--port", String(port), "--native-port", String(nativePort)];
    const server = start(join(tools, "bin/tauri-driver"), ports, { env: { ...env, ...extraEnv } });
    const url = `http://127.0.0.1:${port}`;
    await server.until("the driver answers", () =>
      fetch(`${url}/status`).then(
        ({ ok }) => ok,
        () => false,
      ),
    );
    const options = { application, args: ["--data-dir", owner.dataDir] };
    const capabilities = { browserName: "wry", "tauri:options": options };
    const driver = await new Builder().usingServer(url).withCapabilities(capabilities).build();

    // Now and then WebKit's driver ends its session and leaves the app running.
    const killApp = () => run("pkill", ["-KILL", "--full", `(-desktop|_window) ${options.args.join(" ")}$`]);
    const lastChecks = [];
    let closing;
    // A test may have ended the app, and so the session, on purpose.
    const quit = () => driver.quit().catch(() => {});
    const close = () => (closing ??= Promise.all(lastChecks.map((check) => check())).finally(() => quit().then(killApp).then(() => server.stop())));
    atEnd(close);
    /** Turns to the window that was opened after `closeWindow`. */
    async function followWindow() {
      const handle = await until("a new window", async () => (await driver.getAllWindowHandles())[0]);
      await driver.switchTo().window(handle);
    }
    return Object.assign(new Window(driver), { close, chooseFile, followWindow, lastChecks });
  }

  /** The app in its smallest window, watched for secrets. */
  async function openApp(...args) {
    const app = await launch(...args);
    app.lastChecks.push(await watchMessages(app.driver, owner));
    await resize(app, 900, 600);
    return app;
  }

  return { answer, closeWindow, env, launch, openApp, panel, resize, startApp, xdotool };
}
