#!/bin/sh
# Opens Claude Code on /workflow in this project. Arguments go to `unity start`.
cd -- "$(dirname -- "$0")/.." || exit 1
unity=$(command -v unity) || unity="$HOME/.local/bin/unity"
if [ ! -x "$unity" ]; then
    echo "error: unity is not installed. Run install-globally.sh from a clone of Unity." >&2
    exit 1
fi
exec "$unity" start "$@"
