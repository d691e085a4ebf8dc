# Builds and packs the controller for Linux and macOS, and drafts a release for a tag. The steps are in release/.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # Each runner can run what it builds, which packing needs.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target x86_64-unknown-linux-musl,aarch64-unknown-linux-musl
      - run: release/build "$TARGET"
      - name: Apply an example with the runner's own shim
        if: runner.os == 'Linux'
        run: '"target/$TARGET/release/brine" -c examples/first-run demo state.apply'
      - name: Test over SSH
        if: runner.os == 'Linux'
        run: cargo test --locked --test ssh
      - run: release/pack "target/$TARGET/release" target/packages
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/packages

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: target/packages
      - run: release/publish "$GITHUB_REF_NAME" target/packages
        env:
          GH_TOKEN: ${{ github.token }}
