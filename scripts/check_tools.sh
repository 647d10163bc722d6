#!/bin/sh
# Names every missing prerequisite at once. On success, prints the Python that installs uv.

for candidate in ${PYTHON:-python3 python3.15 python3.14 python}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null; then
        python=$candidate
        break
    fi
done

missing() {
    echo "Hearth needs $1" >&2
    failed=1
}

if [ -z "$python" ]; then
    missing "Python 3.14 or newer: https://www.python.org/downloads/"
elif ! "$python" -c 'import ensurepip' 2>/dev/null; then
    missing "Python's venv module. On Debian and Ubuntu: sudo apt install python3-venv"
fi

if ! node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)' 2>/dev/null; then
    missing "Node 26 or newer: https://nodejs.org"
elif ! command -v npm >/dev/null; then
    missing "npm, which comes with Node: https://nodejs.org"
fi

[ -z "$failed" ] && echo "$python"
