// Gives each test a broker and a browser tab of its own. A script error, a breach of the security policy, a dialog or a
// request to another origin fails the test.
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { it } = require('node:test');
const { setTimeout } = require('node:timers/promises');
const { chromium } = require('playwright-core');
const { Broker } = require('../../../fixtures/node');
const { Client } = require('../js/client');

const OFFLINE = ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];

const PATIENCE_MS = 30_000;
const RETRY_MS = 100; // Asking a browser is costly.

async function until(condition, describe = () => condition.toString()) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(RETRY_MS)) {
    if (await condition()) return;
  }
  throw new Error(`gave up waiting for ${describe()}`);
}

let launched;

function browser() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return (launched ??= chromium.launch({ executablePath, args: OFFLINE }));
}

const closeBrowser = async () => (await launched)?.close();

// A new page costs more than most tests, so they are used again.
const sparePages = [];

class Tab {
  complaints = [];
  requests = [];
  #origin;
  #hasFakeClock = false;

  async start() {
    this.page = sparePages.pop() ?? await (await browser()).newPage();
    const { page, complaints } = this;
    await page.setViewportSize({ width: 1360, height: 860 });
    await page.emulateMedia({ colorScheme: 'light' });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('dialog', (dialog) => complaints.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
    // Violations of the policy are logged as errors. So is every refusal by the broker, which some tests want.
    // Chromium's advice on password forms comes only if one stays open for long enough.
    page.on('console', (line) => /^(Failed to load|\[DOM\])/.test(line.text()) || complaints.push(line.text()));
    page.on('request', (request) => {
      const url = new URL(request.url());
      this.requests.push(url);
      if (url.origin !== this.#origin) complaints.push(`a request to ${url}`);
    });
    this.panel = page.getByRole('complementary');
    this.dialog = page.getByRole('dialog');
    this.rows = page.locator('tbody tr');
  }

  async stop(hasPassed) {
    const { page } = this;
    if (!hasPassed || this.#hasFakeClock) return page.close();
    if (this.#origin) await page.evaluate(() => [localStorage, sessionStorage].forEach((storage) => storage.clear()));
    await page.mouse.move(0, 0);
    await page.goto('about:blank');
    for (const event of ['pageerror', 'dialog', 'console', 'request']) page.removeAllListeners(event);
    sparePages.push(page);
  }

  fakeClock() {
    this.#hasFakeClock = true;
    return this.page.clock.install();
  }

  visit(origin, fragment = '') {
    this.#origin = origin;
    return this.page.goto(`${origin}/console/${fragment}`);
  }

  async signIn(password = 'admin') {
    await this.page.getByLabel('Password').fill(password);
    await this.page.keyboard.press('Enter');
  }

  async open(origin, fragment) {
    await this.visit(origin, fragment);
    await this.signIn();
    await this.connectionIs('Live');
  }

  connectionIs = (state) => shows(this.page.getByRole('status', { name: 'Connection' }), state);
  goTo = (name) => this.page.getByRole('navigation').getByRole('link', { name }).click();
  region = (name) => this.page.getByRole('region', { name, exact: true });
  lane = (name) => this.page.getByRole('group', { name, exact: true }).locator('.label');
  column = (name) => this.rows.locator(`td.${name}`);

  // Presses the dialog's button, and waits for the broker to agree.
  async confirm(verb) {
    await press(this.dialog, verb);
    await this.dialog.waitFor({ state: 'detached' });
  }

  async download(scope, name) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), press(scope, name)]);
    return { name: download.suggestedFilename(), bytes: fs.readFileSync(await download.path()) };
  }

  async drop(name, text) {
    const dataTransfer = await this.page.evaluateHandle((file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    }, { name, text });
    await this.page.dispatchEvent('main', 'dragenter', { dataTransfer });
    await this.page.getByText('Drop to replay').waitFor();
    await this.page.dispatchEvent('main', 'drop', { dataTransfer });
  }

  // Each round of polling reads the clock once.
  get rounds() {
    return this.requests.filter(({ pathname }) => pathname === '/sim/v1/clock').length;
  }

  // Until a whole round has begun and ended.
  async nextRound() {
    const { rounds } = this;
    await until(() => this.rounds >= rounds + 2);
  }
}

async function shows(locator, ...parts) {
  let text;
  const has = (part) => (part instanceof RegExp ? part.test(text) : text.includes(part));
  await until(async () => {
    text = (await locator.allTextContents()).join('\n');
    return parts.every(has);
  }, () => `${parts.join(' and ')} in: ${text}`);
}

async function lists(locator, expected) {
  let texts;
  await until(async () => (texts = JSON.stringify(await locator.allTextContents())) === JSON.stringify(expected),
    () => `${JSON.stringify(expected)}, not ${texts}`);
}

const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();

async function fill(scope, values) {
  for (const [label, value] of Object.entries(values)) await scope.getByLabel(label, { exact: true }).fill(value);
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'smfsim-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

function configFile(name, config) {
  fs.writeFileSync(path.join(folder, name), Buffer.isBuffer(config) ? config : JSON.stringify(config));
  return path.join(folder, name);
}

// Brokers take free ports, so a relay gives several of them the same address in turn. Gives {origin, leadTo(broker)}.
async function relayTo(first, cleanUp) {
  let current = first;
  const sockets = new Set();
  const relay = net.createServer((near) => {
    if (!current) return near.destroy();
    const far = net.connect(new URL(current.url('semp')).port, '127.0.0.1');
    sockets.add(near);
    near.pipe(far).pipe(near);
    for (const [socket, other] of [[near, far], [far, near]])
      socket.on('error', () => {}).on('close', () => other.destroy());
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => relay.close());
  const leadTo = (broker) => {
    current = broker;
    for (const socket of sockets) socket.destroy();
  };
  return { origin: `http://127.0.0.1:${relay.address().port}`, leadTo };
}

// `body` gets {broker, tab, page, open(fragment), client(subcommand, name, ...arguments), cleanUp(action)}, and
// `vendorClient(properties)`, which connects with solclientjs, and `anotherBroker(...options)`.
function scenario(name, body, options = ['--clock', 'manual']) {
  it(name, async () => {
    const cleanups = [];
    const cleanUp = (action) => cleanups.unshift(action);
    let outcome = 'fail';
    try {
      const broker = await Broker.start(...options);
      cleanUp(() => broker.close());
      const tab = new Tab();
      await tab.start();
      cleanUp(() => tab.stop(outcome === 'pass'));
      const client = (subcommand, clientName, ...rest) => {
        const child = spawn(process.env.SMFSIM_BIN,
          [subcommand, '--url', broker.url(), '--client-name', clientName, ...rest], { stdio: 'ignore' });
        cleanUp(() => child.kill());
        return child;
      };
      const open = (fragment) => tab.open(broker.url('semp'), fragment);
      const vendorClient = (properties) => {
        const connecting = new Client({ url: broker.url('ws'), ...properties });
        cleanUp(() => connecting.session.dispose());
        return connecting.open();
      };
      const anotherBroker = async (...itsOptions) => {
        const another = await Broker.start(...itsOptions);
        cleanUp(() => another.close());
        return another;
      };
      await body({ broker, tab, page: tab.page, open, client, vendorClient, anotherBroker, cleanUp });
      assert.deepEqual(tab.complaints, []);
      outcome = 'pass';
    } finally {
      for (const cleanup of cleanups) await cleanup();
      const results = process.env.INTEROP_RESULTS;
      if (results) fs.appendFileSync(results, `${outcome}\tconsole\t-\t${name}\n`);
    }
  });
}

const PERSISTENT = { mode: 'persistent' };

const addVpn = (broker, msgVpnName) =>
  broker.semp('POST', '/SEMP/v2/config/msgVpns', { msgVpnName, enabled: true, maxMsgSpoolUsage: 10 });

module.exports = {
  addVpn, assert, browser, closeBrowser, configFile, fill, lists, PERSISTENT, press, relayTo, scenario, shows, until,
};
