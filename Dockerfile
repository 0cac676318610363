# The mock broker as a stand-in for the apache/kafka image. See docs/mock-container.md.
# This file has never been built.
FROM node:22-slim AS build
WORKDIR /source
COPY . .
RUN npx -y pnpm@12.30.1 tarballs

FROM node:22-slim
RUN --mount=from=build,source=/source/tarballs,target=/tarballs \
    npm install --global --ignore-scripts /tarballs/tidemark-cli-*.tgz && npm cache clean --force
USER node
EXPOSE 9092
# Inside a container, a listener without a host must take every interface to be reached at all.
ENTRYPOINT ["tidemark", "broker", "--env", "--host", "0.0.0.0"]
