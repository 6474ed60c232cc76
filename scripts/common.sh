# shellcheck shell=bash
# Shared by the scripts here, which start in the repository's root.
# Each function installs only what is missing, so calling it again costs nothing.

say() { printf '\n== %s\n' "$*" >&2; }

die() {
  printf '%s\n' "$*" >&2
  exit 1
}

need_toolchains() {
  command -v "${CARGO:-cargo}" >/dev/null || die "Install Rust 1.95 or later: https://rustup.rs"
  if ! command -v npm >/dev/null ||
    ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b >= 20019 ? 0 : 1)'; then
    die "Install Node.js 20.19 or later, with npm: https://nodejs.org"
  fi
}

# Installs Debian packages. Elsewhere it only names them, as each system has its own names.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    if [[ $OSTYPE == linux* ]]; then
      say "If this fails, install your system's equivalents of these Debian packages: $*"
    fi
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

need_npm_packages() {
  local installed=$1/node_modules/.package-lock.json
  if [[ ! -e $installed || $1/package-lock.json -nt $installed ]]; then
    say "Installing the npm packages of $1/"
    (cd "$1" && npm ci --ignore-scripts --include=dev --no-audit --no-fund)
  fi
}

need_build_tools() {
  case $OSTYPE in
    darwin*) xcode-select -p >/dev/null || die "Install Apple's command line tools: xcode-select --install" ;;
    msys* | cygwin*) say "If this fails, install Visual Studio's C++ build tools and the WebView2 runtime" ;;
  esac
  need_packages build-essential pkg-config libwebkit2gtk-4.1-dev libusb-1.0-0-dev libudev-dev libayatana-appindicator3-1
}

# The desktop shell embeds ui/dist, so this comes before cargo. An unchanged UI isn't built again,
# because that would make cargo build the shell again too.
build_ui() {
  need_npm_packages ui
  if [[ ! -e ui/dist/index.html ||
    -n $(find ui -name node_modules -prune -o -name dist -prune -o -newer ui/dist/index.html -print -quit) ]]; then
    say "Building the UI"
    npm --prefix ui run build
  fi
}

# Always the whole workspace, and --examples selects the same features as the tests do.
# So the app and the tests share one build of every dependency. Arguments go to cargo.
# shellcheck disable=SC2120
build_programs() {
  need_build_tools
  build_ui
  say "Building the app and the command line"
  "${CARGO:-cargo}" build --locked --workspace --bins --examples "$@"
}

workspace_version() { sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml; }
