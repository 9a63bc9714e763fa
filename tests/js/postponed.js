// Uses the two libraries that are loaded late, as the sign-in's libraries use them.

require(process.argv[2]);
require("mineflayer");
const msal = require("@azure/msal-node");
const fetchText = require("node-fetch");

const { isProxy } = require("node:util").types;
const loaded = () => ["@azure/msal-node", "node-fetch"].filter((name) => !isProxy(require(name)));

const server = require("node:http").createServer((_, response) => response.end("hello"));
server.listen(0, "127.0.0.1", async () => {
  const at_start = loaded();
  const fetched = await (await fetchText(`http://127.0.0.1:${server.address().port}`)).text();
  const accounts = await new msal.PublicClientApplication({ auth: { clientId: "test" } }).getAllAccounts();
  console.log(JSON.stringify({ at_start, after_use: loaded(), fetched, accounts }));
  server.close();
});
