# Builds the controller for Linux and macOS. Each one holds shims for x86_64 and aarch64 hosts.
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
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: rustup target add "$TARGET" x86_64-unknown-linux-musl aarch64-unknown-linux-musl
      - run: cargo build --release --locked --target "$TARGET"
      - name: Test over SSH
        if: runner.os == 'Linux'
        run: cargo test --release --locked --target "$TARGET" --test ssh
      - name: Pack
        run: |
          mkdir "brine-$TARGET"
          cp "target/$TARGET/release/brine" "target/$TARGET/release/brine-run" LICENSE NOTICE README.md "brine-$TARGET"
          tar -czf "brine-$TARGET.tar.gz" "brine-$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: brine-${{ matrix.target }}
          path: brine-*.tar.gz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum brine-*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes brine-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
