// A device that prints each card, and accepts it if given --accept.
//   crosspoll device add desk --json > desk.json
//   npm install && node device.js desk.json

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { jetstream } from "@nats-io/jetstream";
import { connect, wsconnect } from "@nats-io/transport-node";

const device = JSON.parse(readFileSync(process.argv[2], "utf8"));
const revisions = new Map();

function gateway(method, path, body) {
  const headers = { Authorization: `Bearer ${device.token}`, "Content-Type": "application/json" };
  return fetch(`${device.gatewayUrl}/v1${path}`, { method, headers, body: JSON.stringify(body) });
}

async function show(delivery) {
  const { kind, cardId, revision, expiresAt, title } = delivery;
  if (revision <= (revisions.get(cardId) ?? 0)) return;
  revisions.set(cardId, revision);
  if (kind !== "withdraw" && new Date(expiresAt) <= new Date()) return;
  console.log(kind, title);
  if (kind === "card" && process.argv.includes("--accept")) {
    await gateway("POST", `/cards/${cardId}/answer`, { answer: "accept" });
  }
}

async function listen() {
  const nats = await (device.natsUrl ? connect : wsconnect)({
    servers: device.natsUrl ?? device.websocketUrl,
    token: device.token,
    inboxPrefix: device.inboxPrefix,
    reconnect: false,
  });
  try {
    // Not `consumers.get`, which would ask about the consumer. A device may only pull and ack.
    const info = { stream_name: device.stream, name: device.consumer, config: {} };
    const consumer = jetstream(nats).consumers.getConsumerFromInfo(info);
    while (!nats.isClosed()) {
      const message = await consumer.next();
      if (!message) continue;
      await show(message.json());
      message.ack();
    }
  } finally {
    await nats.close();
  }
}

// NATS refuses in the same words when it cannot ask the gateway, so only a 401 means revoked.
do {
  await listen().catch((error) => console.error(error.message));
  await sleep(1000);
} while ((await gateway("GET", "/device").catch(() => null))?.status !== 401);
console.error(`The device ${device.name} was revoked.`);
process.exitCode = 1;
