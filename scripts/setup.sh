# shellcheck shell=bash
# Sourced by the other scripts. It moves to the checkout's root, and defines steps that each install
# what is missing. Tools, builds and data live in one cache folder that every checkout shares.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

case "$(uname)" in
  Darwin) system_cache="$HOME/Library/Caches" ;;
  *) system_cache="${XDG_CACHE_HOME:-$HOME/.cache}" ;;
esac
export LECTERN_CACHE="${LECTERN_CACHE:-$system_cache/lectern}"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$LECTERN_CACHE/target}"
export PATH="$LECTERN_CACHE/toolchain/bin:$LECTERN_CACHE/tools/bin:$PATH"
if [ -z "${LECTERN_DATA:-}" ] && [ -d ../shared/data ]; then
  LECTERN_DATA="$(cd ../shared/data && pwd)"
  export LECTERN_DATA
fi
# Trunk takes no other value.
[ -z "${NO_COLOR:-}" ] || export NO_COLOR=true
wasm=wasm32-unknown-unknown
lectern="$CARGO_TARGET_DIR/release/lectern"

say() { printf '\n== %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Rust with the WebAssembly target, trunk, the wasm-bindgen that Cargo.lock names, and wasm-split.
need_rust() {
  if ! has rustc || [ ! -d "$(rustc --print target-libdir --target $wasm)" ]; then
    say "Installing Rust's WebAssembly target"
    if has micromamba; then
      micromamba create --yes --quiet --prefix "$LECTERN_CACHE/toolchain" --channel conda-forge \
        rust=1.96.0 rust-std-$wasm=1.96.0 trunk=0.21 wasm-pack=0.14
      hash -r
    elif has rustup; then
      rustup target add $wasm
    else
      fail "Lectern needs Rust. Install it from https://rustup.rs, then run this again."
    fi
  fi
  has trunk || install_crate trunk ^0.21
  local bindgen
  bindgen="$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)"
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $bindgen" ] ||
    install_crate wasm-bindgen-cli "$bindgen"
  has wasm-split-cli || install_crate wasm_split_cli_support 0.2.4 --features build-binary

  # Cargo tells what has changed by file times, which mean nothing from one checkout to another.
  mkdir -p "$CARGO_TARGET_DIR"
  if [ "$(cat "$CARGO_TARGET_DIR/checkout" 2>/dev/null)" != "$PWD" ]; then
    find src web tests benches -name '*.rs' -exec touch {} +
    echo "$PWD" >"$CARGO_TARGET_DIR/checkout"
  fi
  cargo fetch --locked --quiet
}

need_shrinkers() {
  has wasm-opt || install_crate wasm-opt ^0.116
  has zopfli || install_crate zopfli ^0.8
}

install_crate() {
  say "Installing $1"
  cargo install --locked --force --root "$LECTERN_CACHE/tools" --version "$2" "$1" "${@:3}"
}

# Chromium, its driver, and the Node.js packages that steer it.
need_browser() {
  if ! has chromedriver || ! has "${CHROMIUM:-chromium}"; then
    has apt-get || fail "Install Chromium and ChromeDriver. If Chromium is not on the PATH, set CHROMIUM."
    say "Installing Chromium"
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium chromium-driver
  fi
  CHROMIUM="$(command -v "${CHROMIUM:-chromium}")"
  export CHROMIUM
  has npm || fail "Install Node.js 20 or later."
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund
}

need_python_checkers() {
  local venv="$LECTERN_CACHE/python"
  [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check mypy==2.5.0 ruff==0.17.8
  export PATH="$venv/bin:$PATH"
}

build_command() {
  say "Building the lectern command"
  cargo build --release --locked
}

# Installs the data from a local copy, if there is one. That is quick, unlike a download.
copy_data() {
  mkdir -p "$LECTERN_CACHE/data"
  [ -z "${LECTERN_DATA:-}" ] || "$lectern" data || true
}

build_site() {
  say "Building the site (the first time, this takes about a quarter of an hour on two cores)"
  trunk build "$@"
}
