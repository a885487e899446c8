import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** Serves `handle` on loopback. `login` is the `user:password` that it asks for. */
export async function serve(handle, whenFinished, login = undefined) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`)
      response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
    else await handle(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  whenFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, stop };
}

/** The real `git http-backend`, for the repositories under a folder. */
export function serveGit(root, whenFinished, login = undefined) {
  const handle = async (request, response) => {
    const [path, query = ""] = request.url.split("?");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
      CONTENT_TYPE: request.headers["content-type"] ?? "",
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
    };
    const { stdout } = spawnSync("git", ["http-backend"], { env, input: await buffer(request), maxBuffer: Infinity });
    const end = stdout.indexOf("\r\n\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(
      stdout
        .toString("latin1", 0, end)
        .split("\r\n")
        .map((line) => line.split(": ")),
    );
    response.writeHead(parseInt(Status), headers).end(stdout.subarray(end + 4));
  };
  return serve(handle, whenFinished, login);
}
