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
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {os: macos-15, target: aarch64-apple-darwin}
          - {os: macos-15-intel, target: x86_64-apple-darwin}
          - {os: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/schedlint${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install a C compiler for musl, which the allocator needs
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build
        run: |
          rustup target add "$TARGET"
          cargo build --release --locked --target "$TARGET"
      - name: Check the version, and that it finds the example's Pending pod
        run: |
          test "$("$PROGRAM" --version)" = "schedlint ${GITHUB_REF_NAME#v}"
          "$PROGRAM" examples/shop/cluster.yaml --format short --fail-on never | grep -F 'error[unschedulable]'
      - name: Pack
        run: |
          name="schedlint-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name" dist
          cp -R "$PROGRAM" README.md LICENSE completions docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum schedlint-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes schedlint-* SHA256SUMS
