/**
 * Runs `bpviz/hosts/site/tab.py` in Pyodide. The first message starts it; each later one gets one response, in order.
 */

import { fetchZipped } from "./unzip.js";

const ASSETS = new URL("../../../", import.meta.url).href;
const PACKAGES = "/packages";
/** @type {Record<string, string | undefined>} Large files, which are fetched when Python first fails to find them. */
const ON_DEMAND = {
  [`${PACKAGES}/bpviz/data/files/digits.npz`]: "digits.npz",
  [`${PACKAGES}/plotly/package_data/plotly.min.js`]: "plotly.min.js",
};

/** @param {string} lang */
async function start(lang) {
  const names = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "packages.zip", "lessons.json"];
  const [wasm, library, lock, packages, lessons] = names.map((name) =>
    fetchZipped(name, (bytes) => postMessage({ bytes })),
  );
  const [{ loadPyodide }, runtime] = await Promise.all(
    ["pyodide", "pyodide.asm"].map((name) => import(`${ASSETS}${name}.js`)),
  );
  // Pyodide fetches these two by their own names, and would wait for ever if that failed, or if it could not compile.
  if (!WebAssembly.validate(await wasm)) throw new Error("WebAssembly.validate");
  const unzipped = { [`${ASSETS}${names[0]}`]: await wasm, [`${ASSETS}${names[1]}`]: await library };
  const originalFetch = fetch;
  globalThis.fetch = async (address) =>
    String(address) in unzipped
      ? new Response(unzipped[String(address)], { headers: { "Content-Type": "application/wasm" } })
      : originalFetch(address);
  const decoder = new TextDecoder();
  const pyodide = await loadPyodide({
    indexURL: ASSETS,
    createPyodideModule: runtime.default,
    lockFileContents: decoder.decode(await lock),
    env: { PYTHONPATH: PACKAGES, PYTHONDONTWRITEBYTECODE: "1" },
  });
  globalThis.fetch = originalFetch;
  pyodide.unpackArchive(await packages, "zip", { extractDir: PACKAGES });
  pyodide.pyimport("importlib").invalidate_caches();
  return {
    files: pyodide.FS,
    respond: pyodide.pyimport("bpviz.hosts.site.tab").serve(decoder.decode(await lessons), lang),
  };
}

/** @type {ReturnType<typeof start>} */
let started;

/** @param {string} message @returns {Promise<Uint8Array>} */
async function reply(message) {
  const { files, respond } = await started;
  try {
    const packet = respond(message);
    const bytes = packet.toJs();
    packet.destroy();
    return bytes;
  } catch (error) {
    const path = /FileNotFoundError.*'(.*)'/.exec(String(error))?.[1] ?? "";
    if (!ON_DEMAND[path]) throw error;
    files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    files.writeFile(path, await fetchZipped(ON_DEMAND[path]));
    return reply(message);
  }
}

self.onmessage = ({ data }) => {
  if (!started) started = start(data);
  else
    reply(data).then(
      (response) => postMessage({ response }, { transfer: [response.buffer] }),
      (error) => postMessage({ error: String(error) }),
    );
};
