#!/usr/bin/env bash
# Installs the `unity` command for this user and, given a path, Unity in that project.
#   bash install-globally.sh [PROJECT]
set -euo pipefail

installer="$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)/installer/unity_installer/tool/environment.py"

# First a Python that can make an environment by itself, then any that is new enough.
for check in 'import ensurepip' 'pass'; do
  for python in python3 python python3.14 python3.13 python3.12 python3.11 /usr/bin/python3; do
    if "$python" -E -c "import sys; assert sys.version_info >= (3, 11); $check" >/dev/null 2>&1; then
      exec "$python" -E -P "$installer" "$@"
    fi
  done
done
if command -v uv >/dev/null; then
  exec uv run --no-project --python '>=3.11' python -E -P "$installer" "$@"
fi
echo "error: Unity needs Python 3.11 or newer, or uv. Install one of them, then run this again." >&2
exit 1
