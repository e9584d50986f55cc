/** Starts an exported page. All its parts are zipped, the player's modules too. */

(async () => {
  /** @type {Record<string, string>} Each is gzipped, and in base 85. */
  const parts = JSON.parse(document.getElementById("bpviz-run")?.textContent ?? "{}");
  const LETTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
  const digits = Uint8Array.from({ length: 128 }, (_, code) => LETTERS.indexOf(String.fromCharCode(code)));
  /** @param {string} name */
  const unzip = async (name) => {
    // Five letters stand for four bytes. A short last group is padded with the highest digit.
    const padding = (5 - (parts[name].length % 5)) % 5;
    const letters = parts[name] + "~".repeat(padding);
    const words = new DataView(new ArrayBuffer((4 * letters.length) / 5));
    for (let at = 0; at < letters.length; at += 5) {
      let word = 0;
      for (let n = at; n < at + 5; n++) word = 85 * word + digits[letters.charCodeAt(n)];
      words.setUint32((4 * at) / 5, word);
    }
    const bytes = words.buffer.slice(0, words.byteLength - padding);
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
