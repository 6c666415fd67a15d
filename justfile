# `tools/test` installs what these recipes need, into target/tools, and runs `ci`.

tools := justfile_directory() / "target/tools/bin"
fuzz := "--manifest-path crates/fuzz/Cargo.toml"
python := "tools/bench tools/benchmark"

# List the recipes
default:
    @just --list

# Everything that must pass before a change lands
ci: lint test test-newest-cmake test-schemas test-editors test-install

# Format the code
format: _fuzz-package
    cargo fmt --all
    cargo fmt {{ fuzz }}
    ruff format {{ python }}

# Check formatting, and run the linters
lint: _fuzz-package
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --locked -- --deny warnings
    cargo fmt {{ fuzz }} --check
    cargo clippy {{ fuzz }} --target-dir target -- --deny warnings
    shellcheck .ci/run tools/fuzz tools/test tools/test-*
    ruff format --check {{ python }}
    ruff check {{ python }}
    mypy {{ python }}

# Run the Rust tests, or those whose names hold FILTER
test FILTER="":
    cargo test --workspace --locked --no-fail-fast -- {{ FILTER }}

# Compare the evaluator with the newest CMake, too
test-newest-cmake:
    PATH="{{ tools }}:$PATH" cargo test --workspace --locked --test differential

# Validate the SARIF output and the documented settings against their schemas
test-schemas:
    tools/test-schemas

# Lint, test and package the editor clients
test-editors:
    luacheck editors/neovim --config editors/neovim/.luacheckrc
    cd editors/vscode && npm ci && npm run lint && npm test && npm run package

# Install in every documented way, pre-commit included, and run each result
test-install:
    tools/test-install

# Write docs/rules and the settings' schema from the sources
docs:
    UPDATE_DOCS=1 cargo test --bin cmakelint generated_documentation

# Print the tables of docs/figures.md for the projects given
bench *ARGS:
    tools/bench {{ ARGS }}

# Fuzz the parser, the evaluator or the fixer (needs cargo-fuzz)
fuzz TARGET MINUTES="20": _fuzz-package
    tools/fuzz {{ TARGET }} {{ MINUTES }}

# Make the fuzz targets a package, with the versions that the product is built with
_fuzz-package:
    cp crates/fuzz/manifest.toml crates/fuzz/Cargo.toml
    cp Cargo.lock crates/fuzz/
