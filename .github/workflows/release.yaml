name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends busybox-static
      - run: make check dist
      - name: The wheel and the chart have the tag's version
        run: ls "dist/cronproof-${GITHUB_REF_NAME#v}-py3-none-any.whl" "dist/cronjobs-${GITHUB_REF_NAME#v}.tgz"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
