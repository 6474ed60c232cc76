# Builds, tests and signs the installers, and drafts a release. docs/releasing.md lists its secrets and variables.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux-tests:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # scripts/audit reads the released commit
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      - run: source scripts/common.sh && test "v$(workspace_version)" = "$GITHUB_REF_NAME"
      - run: scripts/test
      - run: scripts/audit
      - run: .tools/audit/bin/cargo-deny --locked --workspace check advisories --warn unmaintained
      - run: scripts/test-packages

  package:
    needs: linux-tests
    environment: release
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu, because a package needs at least the C library that it was built with.
        os: [ubuntu-22.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup default 1.95
      - name: Test the crates that need no emulator
        if: runner.os != 'Linux'
        run: cargo test --locked --package aegis-store --package aegis-policy --package aegis-chain --package aegis-owner-core --package aegis-owner
      - run: scripts/package
        env:
          AEGIS_OWNER_UPDATE_URL: ${{ vars.UPDATE_URL }}
          AEGIS_OWNER_UPDATE_PUBLIC_KEY: ${{ vars.UPDATE_PUBLIC_KEY }}
          TAURI_SIGNING_PRIVATE_KEY: ${{ secrets.UPDATE_PRIVATE_KEY }}
          TAURI_SIGNING_PRIVATE_KEY_PASSWORD: ${{ secrets.UPDATE_PRIVATE_KEY_PASSWORD }}
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          AEGIS_OWNER_WINDOWS_SIGN_COMMAND: ${{ secrets.WINDOWS_SIGN_COMMAND }}
      - name: Install and try it
        run: |
          case $RUNNER_OS in
            Linux)
              # This Ubuntu's own Node.js is too old, and setup-node's is on the path.
              sudo apt-get install --yes xvfb dbus
              sudo dpkg --install --ignore-depends=nodejs target/packages/*.deb
              scripts/smoke /usr/bin
              ;;
            macOS)
              hdiutil attach -mountpoint /Volumes/aegis-owner target/packages/*.dmg
              cp -R "/Volumes/aegis-owner/Aegis Owner.app" /Applications/
              scripts/smoke "/Applications/Aegis Owner.app/Contents/MacOS"
              ;;
            Windows)
              installer=(target/packages/*.exe)
              "${installer[0]}" //S
              scripts/smoke "$(cygpath "$LOCALAPPDATA")/Aegis Owner"
              ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/packages/
          if-no-files-found: error

  draft:
    needs: package
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - name: Take the notes from the tag
        run: |
          tag=$(gh api "repos/$GITHUB_REPOSITORY/git/ref/tags/$GITHUB_REF_NAME" --jq .object.url)
          gh api "$tag" --jq .message >notes.txt
      - if: vars.UPDATE_URL != ''
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          node packaging/manifest.mjs packages "${GITHUB_REF_NAME#v}" "$url" notes.txt >packages/latest.json
      - run: cd packages && sha256sum aegis-owner-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file notes.txt packages/*
