name: Install litbrief
description: With the pinned versions, the extras and the tools that the tests need.
runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v6
      with: {python-version: "3.11", activate-environment: true}
    - shell: bash
      run: |
        sudo apt-get -qq update
        sudo apt-get -qq install --no-install-recommends libgl1 promtool
        uv pip install --constraint constraints.txt --group dev --editable '.[ocr,kserve]'
