# Sourced from the project's root: makes .venv and installs the project with the given extras.
# The install is repeated only when the extras, the project's metadata or the C++ have changed.
install_project() {
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    stamp=".venv/installed-$1"
    state="$(pwd; cat pyproject.toml detecteval/kernels/native/* | cksum)"
    if [ "$(cat "$stamp" 2>/dev/null)" != "$state" ]; then
        echo "Installing detecteval into .venv" >&2
        .venv/bin/python -m pip install --quiet --editable ".${1:+[$1]}"
        echo "$state" > "$stamp"
    fi
    # An editable install is not byte-compiled, which would slow every start where Python may not write caches.
    .venv/bin/python -m compileall -q detecteval
}
