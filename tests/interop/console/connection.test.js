const { assert, browser, scenario, shows } = require('./harness');

scenario('the login refuses a wrong password and a lesser user, lasts over a reload, and ends', async (given) => {
  const { broker, tab, page } = given;
  await broker.semp('POST', '/SEMP/v2/__private_config__/usernames',
    { userName: 'ops', password: 'sécret', globalAccessLevel: 'read-only' });
  await tab.visit(broker.url('semp'));
  await tab.signIn('wrong');
  await shows(page.getByRole('alert'), 'username or password is wrong');
  await page.getByLabel('Username').fill('ops');
  await tab.signIn('sécret');
  await shows(page.getByRole('alert'), 'for global administrators only');
  await page.getByLabel('Username').fill('admin');
  await tab.signIn();
  await tab.connectionIs('Live');
  await page.reload();
  await tab.connectionIs('Live');
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Password').waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

scenario('a changed password brings the login back', async ({ broker, page, open }) => {
  await open();
  await broker.semp('PATCH', '/SEMP/v2/__private_config__/usernames/admin', { password: 'another' });
  await shows(page.getByRole('alert'), 'no longer accepts that login');
});

scenario('looking raises no event, meets no fault and uses only the two APIs', async ({ broker, tab, open }) => {
  await broker.addFault({ on: 'semp', do: 'refuse', times: 1 });
  const eventsBefore = await broker.events();
  await open();
  await tab.nextRound();
  assert.deepEqual(await broker.events(), eventsBefore);
  assert.deepEqual((await broker.faults()).map(({ seen }) => seen), [0]);
  assert.deepEqual(tab.requests.filter(({ pathname }) => !/^\/(console|SEMP\/v2|sim\/v1)\//.test(pathname)), []);
});

scenario('a browser with no certificate can open a WebSocket over TLS', async ({ broker, cleanUp }) => {
  const context = await (await browser()).newContext({ ignoreHTTPSErrors: true });
  cleanUp(() => context.close());
  const page = await context.newPage();
  const opens = (url, protocol) => page.evaluate(([to, name]) => new Promise((resolve) => {
    Object.assign(new WebSocket(to, name), { onopen: () => resolve(true), onerror: () => resolve(false) });
  }), [url, protocol]);
  assert.ok(await opens(broker.url('wss'), 'smf.solacesystems.com'));
  assert.ok(await opens(broker.url('mqttwss'), 'mqtt'));

  await broker.semp('PATCH', '/SEMP/v2/config/msgVpns/default', { authenticationClientCertEnabled: true,
    serviceWebAuthenticationClientCertRequest: 'never' });
  assert.ok(await opens(broker.url('wss'), 'smf.solacesystems.com'));
  assert.ok(!(await opens(broker.url('mqttwss'), 'mqtt')));
  await broker.semp('PATCH', '/SEMP/v2/config/msgVpns/default', { authenticationClientCertEnabled: false,
    serviceWebAuthenticationClientCertRequest: 'always' });
  assert.ok(!(await opens(broker.url('wss'), 'smf.solacesystems.com')));
}, ['--tls']);
