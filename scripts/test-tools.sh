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

# The real ntfy server, where this computer can provide it. Without it the tests use a stand-in, and say so.
need_ntfy() {
  [[ -x $tools/ntfy/bin/ntfy ]] && return
  # Another program has the same name, and a client-only build has no server.
  if [[ $(ntfy serve --help 2>/dev/null) == *--listen-http* ]]; then
    mkdir -p "$tools/ntfy/bin"
    ln -sf "$(command -v ntfy)" "$tools/ntfy/bin/ntfy"
  elif command -v micromamba >/dev/null; then
    say "Installing ntfy"
    micromamba create --yes --quiet --prefix "$tools/ntfy" --channel conda-forge ntfy=2.21 ||
      say "ntfy couldn't be installed, so a stand-in will serve"
  fi
}

need_window_driver() {
  need_packages webkit2gtk-driver xvfb xdotool dbus procps
  [[ -x $tools/bin/tauri-driver ]] ||
    "${CARGO:-cargo}" install tauri-driver --version 2.1.0 --locked --debug --root "$tools"
}
