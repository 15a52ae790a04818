import { createServer } from 'node:http';
import { close, listen } from '../../src/controller/listen.ts';

/** Serves on loopback whatever is put into `files`: text, or a function that answers the request. */
export async function fileServer() {
  const files = new Map();
  const server = createServer((request, response) => {
    const file = files.get(request.url);
    if (typeof file === 'function') file(request, response);
    else response.writeHead(file === undefined ? 404 : 200).end(file);
  });
  const origin = `http://127.0.0.1:${await listen(server, { host: '127.0.0.1', port: 0 })}`;
  return {
    files,
    origin,
    serve(path, content) {
      files.set(path, content);
      return origin + path;
    },
    stop: () => close(server, 0),
  };
}
