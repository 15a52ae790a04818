// The least that a webhook can do. It prints the review of a write by "shown", for the benchmark to send again.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';

const { SSL_KEY_PATH, SSL_CERT_PATH, PORT } = process.env;

const server = createServer(
  { key: readFileSync(SSL_KEY_PATH), cert: readFileSync(SSL_CERT_PATH) },
  (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const review = JSON.parse(Buffer.concat(chunks).toString());
      if (review.request.options?.fieldManager === 'shown') console.log(JSON.stringify(review));
      const answer = {
        apiVersion: review.apiVersion,
        kind: review.kind,
        response: { uid: review.request.uid, allowed: true },
      };
      response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
    });
  },
);
server.keepAliveTimeout = 120_000;
server.listen(Number(PORT), '127.0.0.1');
