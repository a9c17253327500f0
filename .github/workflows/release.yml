# Releases the version in Cargo.toml. See docs/releasing.md.
name: Release

on: workflow_dispatch

permissions: {}

concurrency:
  group: release

defaults:
  run:
    shell: bash

jobs:
  check:
    name: Check
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    outputs:
      image: ${{ steps.names.outputs.image }}
      tag: ${{ steps.names.outputs.tag }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # For the tags.
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - id: names
        run: .ci/release-names >>"$GITHUB_OUTPUT"
      - run: .ci/run

  build:
    name: Build for Linux on ${{ matrix.arch }}
    needs: check
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { arch: arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
      packages: write # To push the image.
      id-token: write # To sign the attestation.
      attestations: write # To store it.
    env:
      IMAGE: ${{ needs.check.outputs.image }}
      TAG: ${{ needs.check.outputs.tag }}
      ARCH: ${{ matrix.arch }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build the image
        run: >-
          docker build --tag "$IMAGE:$TAG-$ARCH"
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --label "org.opencontainers.image.revision=$GITHUB_SHA"
          --label "org.opencontainers.image.version=$TAG" .
      - name: Pack the image's binary
        run: |
          docker cp "$(docker create "$IMAGE:$TAG-$ARCH"):/usr/local/bin/reviewer" reviewer
          .ci/release-pack reviewer "$TARGET" "$TAG" dist
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-path: dist/*.tar.gz
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: binary-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error
      - name: Log in to the registry
        env:
          TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - run: docker push "$IMAGE:$TAG-$ARCH"

  macos:
    name: Build for ${{ matrix.target }}
    needs: check
    strategy:
      matrix:
        include:
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
      id-token: write # To sign the attestation.
      attestations: write # To store it.
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # Without it, the C code would need the runner's own version of macOS.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      TAG: ${{ needs.check.outputs.tag }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked --target "$TARGET"
      - name: Refuse a library that only this runner has
        run: |
          libraries=$(otool -L "target/$TARGET/release/reviewer" | tail -n +2)
          if grep -vE '^[[:space:]]+/(usr/lib|System)/' <<<"$libraries"; then exit 1; fi
      - name: Review the sample
        run: '"target/$TARGET/release/reviewer" diff examples/sample.patch'
      - run: .ci/release-pack "target/$TARGET/release/reviewer" "$TARGET" "$TAG" dist
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-path: dist/*.tar.gz
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: binary-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  merge:
    name: Join the images
    needs: [check, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      packages: write # To push the index of both images.
      id-token: write # To sign the attestation.
      attestations: write # To store it.
    env:
      IMAGE: ${{ needs.check.outputs.image }}
      TAG: ${{ needs.check.outputs.tag }}
    outputs:
      digest: ${{ steps.index.outputs.digest }}
    steps:
      - name: Log in to the registry
        env:
          TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - id: index
        run: |
          docker buildx imagetools create --tag "$IMAGE:$TAG" "$IMAGE:$TAG-amd64" "$IMAGE:$TAG-arm64"
          digest=$(docker buildx imagetools inspect "$IMAGE:$TAG" --format '{{json .Manifest}}' | jq -er .digest)
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ needs.check.outputs.image }}
          subject-digest: ${{ steps.index.outputs.digest }}
          push-to-registry: true
          create-storage-record: false

  # Users' runners pull with no credentials, and so does this job.
  pull:
    name: Pull anonymously on ${{ matrix.runner }}
    needs: [check, merge]
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    env:
      IMAGE: ${{ needs.check.outputs.image }}
      TAG: ${{ needs.check.outputs.tag }}
      DIGEST: ${{ needs.merge.outputs.digest }}
    steps:
      - run: |
          if ! docker pull "$IMAGE@$DIGEST"; then
            echo "::error::$IMAGE cannot be pulled anonymously. Make the package public, then re-run the failed jobs."
            exit 1
          fi
          test "$(docker run --rm "$IMAGE@$DIGEST" --version)" = "reviewer ${TAG#v}"

  publish:
    name: Tag and publish
    needs: [check, macos, merge, pull]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # To push the tags and create the release.
      packages: write # To move the image's major tag.
    env:
      IMAGE: ${{ needs.check.outputs.image }}
      TAG: ${{ needs.check.outputs.tag }}
      DIGEST: ${{ needs.merge.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: binary-*
          path: dist
          merge-multiple: true
      - name: Join the checksums, and check the archives against them
        working-directory: dist
        run: |
          cat -- *.sha256 >SHA256SUMS
          sha256sum --check SHA256SUMS
      # Before the git tags, which a re-run could not push again.
      - name: Move the image's major tag, which GitLab's jobs run
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx imagetools create --tag "$IMAGE:${TAG%%.*}" "$IMAGE@$DIGEST"
      - name: Tag a commit that pins the image, and move the major tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          .ci/release-tag "$TAG" "$IMAGE@$DIGEST"
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$TAG" --verify-tag --generate-notes dist/*.tar.gz dist/SHA256SUMS
