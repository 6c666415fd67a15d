# `tools/test` installs what these recipes need, into target/tools, and runs `ci`.

tools := justfile_directory() / "target/tools/bin"

# List the recipes
default:
    @just --list

# Everything that must pass before a change lands
ci: lint test test-newest-cmake test-schemas test-editors test-install

# Format the Rust code
format:
    cargo fmt --all

# Check formatting, and run the linters
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --locked -- --deny warnings
    shellcheck .ci/run tools/bench tools/test tools/test-*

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

# Time a check of PROJECT beside PyPI's cmakelint and cmakefmt (needs hyperfine)
bench PROJECT:
    tools/bench {{ quote(PROJECT) }}
