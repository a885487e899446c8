// We use client-node to log in, and for nothing else. These imports of its config module serve its generated API
// clients, which take most of a second to load.
const UNUSED_BY_LOGIN = {
  "./gen/index.js": "export const createConfiguration = undefined, ServerConfiguration = undefined;",
  "node-fetch": "export const Headers = globalThis.Headers;",
};

export const loginOnly = {
  name: "login-only",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch)$/ }, ({ path, importer }) =>
      /client-node[/\\]dist[/\\]config\.js$/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "unused" }, ({ path }) => ({ contents: UNUSED_BY_LOGIN[path] }));
  },
};
