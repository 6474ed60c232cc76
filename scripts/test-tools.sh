# shellcheck shell=bash
# What the end-to-end tests need, beside common.sh.

tools=$PWD/.tools
export AEGIS_OWNER_PRACTICE_TOOLS=${AEGIS_OWNER_PRACTICE_TOOLS:-$tools/practice}

# The released agent SDK. Its wheels are kept, for the tests that install it as an agent would.
need_agent_sdk() {
  need_packages python3-venv
  cmp -s tests/requirements.txt "$tools/agent/requirements.txt" && return
  say "Installing the agent's SDK"
  python3 -m venv --clear "$tools/agent"
  "$tools/agent/bin/pip" wheel --quiet --wheel-dir "$tools/wheels" --requirement tests/requirements.txt
  "$tools/agent/bin/pip" install --quiet --no-index --find-links "$tools/wheels" --requirement tests/requirements.txt
  cp tests/requirements.txt "$tools/agent/"
}

need_devices() {
  need_packages python3-venv qemu-user-static
  tests/devices/install
}

need_window_driver() {
  need_packages webkit2gtk-driver xvfb xdotool dbus procps
  [[ -x $tools/bin/tauri-driver ]] ||
    "${CARGO:-cargo}" install tauri-driver --version 2.1.0 --locked --debug --root "$tools"
}
