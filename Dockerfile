# The result is JavaScript alone, so this stage runs on the builder's own processor, and no platform needs an emulator.
FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json tsconfig.build.json ./
COPY certs certs
COPY scripts/build.js scripts/
COPY src src
COPY webhooks webhooks
RUN npm run build && npm prune --omit=dev --ignore-scripts

# Without the flag, buildah 1.28 keeps the platform of the stage before.
FROM --platform=$TARGETPLATFORM node:24-slim
WORKDIR /app
COPY package.json LICENSE ./
COPY manifests manifests
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/dist dist
ENV NODE_ENV=production
# A number, so that the kubelet can tell that it is not root.
USER 1000:1000
ENTRYPOINT ["node", "/app/dist/src/cli/main.js"]
CMD ["serve"]
