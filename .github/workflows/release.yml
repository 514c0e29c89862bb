name: Release

# A tag such as frontier-operator-v0.1.0 publishes that operator alone.
on:
  push:
    tags: ["*-operator-v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"
  HOST: ghcr.io

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  plan:
    runs-on: ubuntu-24.04
    outputs:
      operator: ${{ steps.tag.outputs.operator }}
      version: ${{ steps.tag.outputs.version }}
      registry: ${{ steps.tag.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - id: tag
        name: Hold the tag to the crate's and the chart's versions
        run: |
          operator=${GITHUB_REF_NAME%%-operator-v*}-operator
          version=${GITHUB_REF_NAME#"$operator"-v}
          crate=$(cargo pkgid --package "$operator" | sed 's/.*[#@]//')
          chart=$(sed -n 's/^version: //p' "charts/$operator/Chart.yaml")
          app=$(sed -n 's/^appVersion: //p' "charts/$operator/Chart.yaml")
          if [[ "$crate $chart $app" != "$version $version $version" ]]; then
            echo "::error::The tag says $version, the crate $crate, and the chart $chart with appVersion $app"
            exit 1
          fi
          {
            echo "operator=$operator"
            echo "version=$version"
            echo "registry=$HOST/${GITHUB_REPOSITORY,,}"
          } >>"$GITHUB_OUTPUT"

  image:
    needs: plan
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      OPERATOR: ${{ needs.plan.outputs.operator }}
      REGISTRY: ${{ needs.plan.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build
        run: |
          SOURCE_DATE_EPOCH=$(git log -1 --format=%ct) cargo xtask image "$OPERATOR" --registry "$REGISTRY" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA"
      - name: Load it and start it
        run: |
          image=$(docker load --quiet --input target/images/"$OPERATOR"-*.tar | sed -n 's/^Loaded image: //p')
          docker run --rm --read-only --network none "$image" --version
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.arch }}
          path: target/images/*.tar
          if-no-files-found: error

  publish:
    needs: [check, plan, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # the GitHub release
      packages: write
      id-token: write # signatures with no key
    env:
      OPERATOR: ${{ needs.plan.outputs.operator }}
      VERSION: ${{ needs.plan.outputs.version }}
      REGISTRY: ${{ needs.plan.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {pattern: image-*, merge-multiple: true, path: images}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      # Before the login, so that no build script runs beside a credential.
      - name: Make the chart and the SBOM
        run: |
          cargo xtask chart "$OPERATOR" --registry "$REGISTRY"
          cargo install --locked cargo-cyclonedx@0.5.7
          cargo cyclonedx --manifest-path "crates/$OPERATOR/Cargo.toml" --format json

      - uses: sigstore/cosign-installer@v3
      - uses: docker/setup-qemu-action@v3
        if: env.OPERATOR == 'dataplane-operator'
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ env.HOST }}
          username: ${{ github.actor }}
          password: ${{ github.token }}

      - name: Publish the image
        run: |
          image=$REGISTRY/$OPERATOR
          for arch in amd64 arm64; do
            skopeo copy --preserve-digests "oci-archive:images/$OPERATOR-$arch.tar" "docker://$image:$VERSION-$arch"
          done
          docker buildx imagetools create --tag "$image:$VERSION" "$image:$VERSION"-{amd64,arm64}
          digest=$(docker buildx imagetools inspect "$image:$VERSION" --format '{{json .Manifest}}' | jq -r .digest)
          cosign sign --yes --recursive "$image@$digest"
          cosign attest --yes --type cyclonedx --predicate "crates/$OPERATOR/$OPERATOR.cdx.json" "$image@$digest"

      - name: Publish the runner
        if: env.OPERATOR == 'dataplane-operator'
        run: |
          image=$REGISTRY/dataplane-runner
          docker buildx build runner --platform linux/amd64,linux/arm64 --sbom=true --push \
            --tag "$image:$VERSION" --metadata-file runner.json \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.version=$VERSION"
          cosign sign --yes --recursive "$image@$(jq -r '."containerimage.digest"' runner.json)"

      - name: Publish the chart
        run: |
          helm push "target/charts/$OPERATOR-$VERSION.tgz" "oci://$REGISTRY/charts" 2>&1 | tee pushed.txt
          cosign sign --yes "$REGISTRY/charts/$OPERATOR@$(sed -n 's/^Digest: //p' pushed.txt)"

      - name: Announce it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "$OPERATOR $VERSION" \
            --notes "\`helm install $OPERATOR oci://$REGISTRY/charts/$OPERATOR --version $VERSION\`" \
            "target/charts/$OPERATOR-$VERSION.tgz" "crates/$OPERATOR/$OPERATOR.cdx.json"
