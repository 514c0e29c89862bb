# For those who prefer Docker to `cargo xtask image`:
#   docker build --build-arg OPERATOR=frontier-operator --tag frontier-operator:0.1.0 .
FROM rust:1.95-bookworm AS build
ARG OPERATOR
WORKDIR /quintet
COPY . .
ENV RUSTFLAGS=-Ctarget-feature=+crt-static LIBZ_SYS_STATIC=1
# With --target, the flags stay away from procedural macros, which can't be static.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/quintet/target,sharing=locked \
    : "${OPERATOR:?pass --build-arg OPERATOR=NAME, such as frontier-operator}" \
    && target=$(rustc --print host-tuple) \
    && cargo build --locked --release --target "$target" --package "$OPERATOR" \
    && install -D "target/$target/release/$OPERATOR" "/image/$OPERATOR" \
    && ln -s "$OPERATOR" /image/operator

FROM scratch
ARG OPERATOR
LABEL org.opencontainers.image.title=$OPERATOR org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image/ /
COPY LICENSE /
ENV PATH=/
USER 65532:65532
# A link, because an entrypoint can't hold a build argument.
ENTRYPOINT ["/operator"]
