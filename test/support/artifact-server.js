import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { unzipSync } from "fflate";

const TWIRP = "/twirp/github.actions.results.api.v1.ArtifactService/";

/**
 * A loopback stand-in for GitHub's artifact service and blob store, which speaks the real client's protocol. `rest`
 * may answer other requests, as `{ status?, headers?, json? }`, for the GitHub API.
 */
export async function artifactServer({ rest = () => undefined } = {}) {
  const artifacts = [];
  const calls = {
    CreateArtifact({ name }) {
      if (artifacts.some((it) => it.name === name && it.run === service.run && it.attempt === service.attempt)) {
        return { status: 409, json: { code: "already_exists", msg: "an artifact with this name already exists" } };
      }
      const { run, attempt } = service;
      const created_at = new Date(Date.UTC(2027, 0, 1, 0, artifacts.length)).toISOString();
      const id = service.nextId++;
      artifacts.push({ id, name, run, attempt, created_at, blocks: new Map() });
      return { json: { ok: true, signed_upload_url: `${url}/account/container/${id}?sig=stand-in-signature` } };
    },
    FinalizeArtifact({ name, hash }) {
      const artifact = Object.assign(
        artifacts.findLast((it) => it.name === name),
        { digest: hash },
      );
      return { json: { ok: true, artifact_id: String(artifact.id) } };
    },
    ListArtifacts({ name_filter, id_filter, ...run }) {
      const found = artifacts
        .filter((it) => it.digest && it.run === service.run)
        .filter(({ name, id }) => name === (name_filter ?? name) && id === Number(id_filter ?? id));
      return {
        json: {
          artifacts: found.map(({ id, name, zip, digest, attempt, created_at }) => ({
            ...run,
            workflow_job_run_backend_id: `attempt-${attempt}`,
            created_at,
            database_id: String(id),
            name,
            size: String(zip.length),
            digest,
          })),
        },
      };
    },
    GetSignedArtifactURL: ({ name, workflow_job_run_backend_id: job }) => ({
      json: {
        signed_url: service.blobUrl(artifacts.findLast((it) => it.name === name && `attempt-${it.attempt}` === job)),
      },
    }),
  };

  function answer(method, { pathname, searchParams }, body, headers) {
    if (pathname.startsWith(TWIRP)) return calls[pathname.slice(TWIRP.length)](JSON.parse(body));
    const artifact = artifacts.find(({ id }) => pathname === `/account/container/${id}`);
    if (!artifact)
      return rest({ method, pathname, searchParams, headers }) ?? { status: 404, json: { message: "Not Found" } };
    if (method === "GET") return { headers: { "content-type": "application/zip" }, body: artifact.zip };
    if (searchParams.get("comp") === "block") artifact.blocks.set(searchParams.get("blockid"), body);
    else
      artifact.zip = Buffer.concat(
        [...String(body).matchAll(/<Latest>(.*?)<\/Latest>/g)].map(([, id]) => artifact.blocks.get(id)),
      );
    return { status: 201 };
  }

  const server = createServer(async (request, response) => {
    const {
      status = 200,
      headers,
      json,
      body,
    } = answer(request.method, new URL(request.url, url), await buffer(request), request.headers);
    response
      .writeHead(status, json ? { "content-type": "application/json", ...headers } : headers)
      .end(json ? JSON.stringify(json) : body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const claims = Buffer.from(JSON.stringify({ scp: "Actions.Results:run:job" })).toString("base64url");
  const service = {
    url,
    artifacts,
    close: () => server.close().closeAllConnections(),
    /** The workflow run that uploads belong to. Change it to start another. */
    run: 1,
    /** Raise it to run the same run again. */
    attempt: 1,
    /** GitHub's IDs need not grow with time. */
    nextId: 1,
    env: { ACTIONS_RESULTS_URL: url, ACTIONS_RUNTIME_TOKEN: `e30.${claims}.stand-in` },
    blobUrl: ({ id }) => `${url}/account/container/${id}`,
    /** An artifact's files by path, as text. */
    files(name) {
      const entries = Object.entries(unzipSync(artifacts.findLast((it) => it.name === name).zip));
      return Object.fromEntries(entries.map(([path, bytes]) => [path, Buffer.from(bytes).toString()]));
    },
  };
  return service;
}
