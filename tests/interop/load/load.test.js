const fs = require('node:fs');
const { assert, scenario, text, until } = require('../js/harness');
const { whenConnected } = require('./when_connected');

const MESSAGES = Number(process.env.SMFSIM_LOAD_MESSAGES);
const CUTS = Number(process.env.SMFSIM_LOAD_CUTS);
const WINDOW = 200;
const RECONNECTING = { reconnectRetries: 1000, reconnectRetryWaitInMsecs: 10 };
// The key of its URL, and what the library needs besides.
const TRANSPORTS = {
  TCP: ['smf'],
  TLS: ['smfs'],
  WebSocket: ['ws'],
  'WebSocket with TLS': ['wss'],
  compression: ['smfc', { compressionLevel: 1 }],
  'TLS with compression': ['smfs', { compressionLevel: 1 }],
};
const WANTED = process.env.SMFSIM_LOAD_TRANSPORTS === 'all' ? Object.keys(TRANSPORTS) : ['TCP', 'WebSocket with TLS'];

// `body` gets the broker, the transport's name and URL, and a function that connects over it.
function onEachTransport(title, body) {
  for (const name of WANTED) {
    const [key, needs] = TRANSPORTS[name];
    scenario('-', `over ${name}, ${title}`, (broker) => {
      const url = broker.urls[key];
      const connect = (more) => broker.connect({ url, sslTrustStores: [broker.caFile], ...needs, ...more });
      return body(broker, { name, url, connect });
    }, ['--tls']);
  }
}

// Park and Miller's generator: Math.random takes no seed.
function seeded(state) {
  return (count) => (state = (state * 48271) % 2147483647) % count;
}

onEachTransport('cuts lose no acknowledged message, and repeats say so', async (broker, transport) => {
  const random = seeded(1);
  const q = await broker.queue('q');
  const [toPublisher, toConsumer] = [await broker.proxy(transport.url), await broker.proxy(transport.url)];
  const publisher = await transport.connect({ ...RECONNECTING, url: toPublisher.url, clientName: 'publisher' });
  let consumer;
  let flow;
  const startConsumer = async () => {
    consumer = await transport.connect({ ...RECONNECTING, url: toConsumer.url, clientName: 'consumer' });
    flow = await consumer.bind('q', { reconnectAttempts: -1, reconnectIntervalInMsecs: 50 });
  };
  await startConsumer();
  // A library that reconnects hides what it has had before. Only a new process sees the repeats.
  const crashConsumer = async () => {
    const before = received.size;
    await until(() => (work(false), received.size > before || before === MESSAGES), progress);
    consumer.session.dispose();
    await startConsumer();
  };
  const fault = (action, client) => broker.request('POST', '/sim/v1/faults', { on: 'now', do: action, client });
  const cuts = [
    crashConsumer,
    () => broker.request('POST', '/sim/v1/restart', {}),
    () => toPublisher.cut(),
    () => toConsumer.cut(),
    () => fault('disconnect', ['publisher', 'consumer'][random(2)]),
    () => fault('reset', ['publisher', 'consumer'][random(2)]),
  ];

  const received = new Set();
  const unflagged = [];
  let [sent, stored, repeats] = [0, 0, 0];
  const work = (acknowledges = true) => {
    for (const { name, detail } of publisher.events.splice(0)) {
      assert.ok(!/REJECTED|DOWN_ERROR/.test(name), `${name}: ${detail}`);
      if (name === 'ACKNOWLEDGED_MESSAGE') stored++;
    }
    for (const message of flow.messages.splice(0)) {
      const body = text(message);
      if (received.has(body)) repeats++;
      if (received.has(body) && !message.isRedelivered()) unflagged.push(body);
      received.add(body);
      if (acknowledges) whenConnected(() => message.acknowledge());
    }
    while (sent < MESSAGES && sent - stored < WINDOW && whenConnected(() => publisher.send(q, String(sent)))) sent++;
  };
  const progress = () => `sent ${sent}, stored ${stored}, received ${received.size}`;
  const reach = async (count) => {
    while (received.size < count) {
      const before = received.size;
      await until(() => (work(), received.size > before), progress);
    }
  };

  for (let cut = 0; cut < CUTS; cut++) {
    const stretch = Math.floor(MESSAGES / (CUTS + 1));
    await reach(cut * stretch + 1 + random(stretch));
    await cuts[cut < cuts.length ? cut : random(cuts.length)]();
  }
  await reach(MESSAGES);
  await until(async () => (work(), stored === MESSAGES && (await broker.depth('q')) === 0), progress);
  assert.deepEqual(unflagged, []);
  assert.ok(repeats > 0);
  console.log(`js, ${transport.name}: ${progress()}, through ${CUTS} cuts, with ${repeats} repeats`);
});

onEachTransport('one that never reads neither grows the broker nor stalls others', async (broker, transport) => {
  const status = `/proc/${broker.process.pid}/status`;
  const megabytes = () => fs.readFileSync(status, 'utf8').match(/VmRSS:\s*(\d+)/)[1] / 1024;
  const proxy = await broker.proxy(transport.url);
  const stalled = await transport.connect({ url: proxy.url, clientName: 'stalled', keepAliveIntervalInMsecs: 0 });
  await stalled.subscribe('a');
  proxy.pause();
  const [publisher, reader] = [await transport.connect(), await transport.connect()];
  await reader.subscribe('a');
  const random = seeded(1);
  const body = Buffer.from(Array.from({ length: 50_000 }, () => random(256))); // It must not compress.
  const publish = async (batches) => {
    for (let batch = 0; batch < batches; batch++) {
      for (let count = 0; count < 20; count++) await until(() => whenConnected(() => publisher.direct('a', body)));
      await reader.take(20);
    }
  };

  // A batch is 1 MB. The first ones fill the journal, the socket and the subscriber's egress queue.
  await publish(80);
  const before = megabytes();
  const more = Math.max(80, MESSAGES / 100);
  await publish(more);
  const after = megabytes();
  assert.ok(after - before < 16, `it grew from ${before} to ${after} MiB`);
  assert.ok((await broker.monitor('/clients/stalled')).data.txDiscardedMsgCount > more * 10);
  console.log(`js, ${transport.name}: ${before.toFixed(0)} MiB, and ${after.toFixed(0)} MiB after ${more} MB more`);
});
