// The certified `oidc-provider`, with a login page that asks for no password.
// Its argument is a JSON file, which is read again for each request.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { Provider } = createRequire(`${process.cwd()}/`)("oidc-provider");

const told = () => JSON.parse(readFileSync(process.argv[2]));
const { issuer, clients } = told();

const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const provider = new Provider(issuer, {
  clients,
  jwks: { keys: [key] },
  cookies: { keys: [randomUUID()] },
  ttl: { Interaction: 86_400 }, // Its cookies must outlast any error in its clock.
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["preferred_username", "groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...told().people[sub] }) }),
  // Its own pages would load a font from elsewhere.
  features: { devInteractions: { enabled: false } },
  renderError: (context, error) => (context.body = error),
});

const LOGIN = `<link rel="icon" href="data:,"><form>
  <label>Who <input name="who"></label> <button>Log in</button> <button name="cancel">Cancel</button>
</form>`;

async function interact(context) {
  const { req, res, query } = context;
  const finish = async (result) => context.redirect(await provider.interactionResult(req, res, result));
  if ("cancel" in query) return finish({ error: "access_denied" });
  if (!query.who) return (context.body = LOGIN);
  const { params } = await provider.interactionDetails(req, res);
  const grant = new provider.Grant({ accountId: query.who, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return finish({ login: { accountId: query.who }, consent: { grantId: await grant.save() } });
}

const trueNow = Date.now;
provider.use((context, next) => {
  const { secondsAhead } = told();
  Date.now = () => trueNow() + 1000 * secondsAhead;
  context.set("Date", new Date(Date.now()).toUTCString());
  return context.path.startsWith("/interaction/") ? interact(context) : next();
});

const { hostname, port } = new URL(issuer);
provider.listen(port, hostname);
