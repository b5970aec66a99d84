import { OAuth2Server } from "oauth2-mock-server";

/** A local OpenID Connect provider that signs in whoever `claims` describes, without asking. */
export async function startIdentityProvider() {
  const server = new OAuth2Server();
  await server.issuer.keys.generate("RS256");
  await server.start(0, "127.0.0.1");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  server.issuer.url = issuer;
  const provider = {
    claims: {} as object,
    variables: {
      COUNTERSIGN_OIDC_ISSUER: issuer,
      COUNTERSIGN_OIDC_CLIENT_ID: "countersign",
      COUNTERSIGN_OIDC_CLIENT_SECRET: "the client's secret",
      COUNTERSIGN_OIDC_NAME: "Example ID",
    },
    server,
  };
  server.service.on("beforeTokenSigning", (token) => Object.assign(token.payload, provider.claims));
  return provider;
}
