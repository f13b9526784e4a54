#!/usr/bin/env bash
# Builds the manual's site into site/. First run: pip install ".[docs]"
set -euo pipefail
cd "$(dirname "$0")"
python3 -B -m builder
echo "Open site/index.html"
