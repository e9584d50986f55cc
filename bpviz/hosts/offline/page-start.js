/** Starts an exported page. All its parts are zipped, the player's modules too. */

(async () => {
  /** @type {Record<string, string>} Each is gzipped, and in base 64. */
  const parts = JSON.parse(document.getElementById("bpviz-run")?.textContent ?? "{}");
  /** @param {string} name */
  const unzip = async (name) => {
    const letters = atob(parts[name]);
    const bytes = new Uint8Array(letters.length);
    for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  };
  /** @type {Record<string, string>} */
  const modules = JSON.parse(new TextDecoder().decode(await unzip("modules")));
  const addresses = Object.entries(modules).map(([name, source]) => [
    name,
    `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`,
  ]);
  const textContent = JSON.stringify({ imports: Object.fromEntries(addresses) });
  document.head.append(Object.assign(document.createElement("script"), { type: "importmap", textContent }));
  const entry = "bpviz/hosts/exported-page.js";
  (await import(entry)).playFile(unzip);
})();
