// A stand-in for Microsoft's sign-in, preloaded into the bots' process. It replaces the one call of prismarine-auth
// that goes to the network: it shows a device code, stores a token in the cache, and returns the account's profile.
if (process.argv[1].endsWith(`body${require("node:path").sep}main.js`)) {
  require("prismarine-auth").Authflow.prototype.getMinecraftJavaToken = async function () {
    this.codeCallback({ verification_uri: "https://www.microsoft.com/link", user_code: "CODE1234" });
    await this.mca.cache.setCached({ access_token: "secret-access-token" });
    return { token: "secret-access-token", profile: { id: "0".repeat(32), name: "AccountName" } };
  };
}
