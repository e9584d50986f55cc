/**
 * Fetches one of the site's zipped files.
 * @param {string} name
 * @param {(bytes: number) => void} [onBytes] Gets the size of each chunk that arrives.
 */
export async function fetchZipped(name, onBytes) {
  const response = await fetch(new URL(`../../../${name}.bin`, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`${response.url}: ${response.status}`);
  const counter = new TransformStream({
    transform(piece, next) {
      onBytes?.(piece.length);
      next.enqueue(piece);
    },
  });
  const unzipped = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(unzipped).arrayBuffer());
}
