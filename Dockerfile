FROM rust:1.95-bookworm AS builder
WORKDIR /build

# Dependencies are built against empty sources, so this layer lasts until the manifest or the lock file changes.
# Our own artifacts are then removed: Cargo compares file times, and would take them for newer than the real sources.
COPY Cargo.toml Cargo.lock ./
RUN mkdir -p src benches/review \
    && touch src/lib.rs \
    && echo 'fn main() {}' | tee build.rs src/main.rs benches/review/main.rs \
    && cargo build --release --locked \
    && cargo clean --release --locked --package reviewer-action

COPY build.rs ./
COPY rules rules
COPY templates templates
COPY web/page web/page
COPY src src
RUN cargo build --release --locked

FROM debian:bookworm-slim
# Installing the certificates would bring OpenSSL along, which nothing here uses.
COPY --from=builder /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=builder /build/target/release/reviewer /usr/local/bin/reviewer
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/reviewer/

# Fails the build if a shared library is missing, or if the binary is the empty one from above.
RUN reviewer --version | grep '^reviewer ' && reviewer rules lint

# The runner's mounts need root, so there is no USER. There is no shell either: it would drop INPUT_GITHUB-TOKEN and
# every other variable with a hyphen in its name.
ENTRYPOINT ["/usr/local/bin/reviewer"]
