name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  # These machines have no Excel. Tests that need the validator or Gnumeric skip.
  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: windows-latest
            libreoffice: choco install libreoffice-fresh --yes --no-progress
          - system: macos-latest
            libreoffice: brew install --cask libreoffice
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install LibreOffice
        run: ${{ matrix.libreoffice }}
      - run: pip install -e ".[test]"
      - name: Use LibreOffice once, since its tests would skip if it were not found
        run: excel-nn run workbooks/en/layer.xlsx --engine libreoffice
      - run: pytest -n auto
