/**
 * Uploaded files, in IndexedDB. IndexedDB outlives a tab, so the files are encrypted, and only the tab has their keys.
 */

const MAX_FILES = 20; // apart from those that this tab needs

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Opens the store, and lists its keys, oldest first. Each key is a time and a name. */
async function open() {
  const opening = indexedDB.open("bpviz");
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  const database = await resultOf(opening);
  const store = database.transaction("files", "readwrite").objectStore("files");
  database.close(); // once the transaction has ended
  return { store, keys: /** @type {[number, string][]} */ (await resultOf(store.getAllKeys())) };
}

/** @param {string} name @param {ArrayBuffer} content @param {string[]} needed */
export async function storeFile(name, content, needed) {
  const { store, keys } = await open();
  const surplus = keys.filter(([, other]) => !needed.includes(other)).slice(0, -MAX_FILES);
  for (const key of [...surplus, ...keys.filter(([, other]) => other === name)]) store.delete(key);
  await resultOf(store.put(content, [Date.now(), name]));
}

/** @param {string} name @returns {Promise<Blob | undefined>} */
export async function loadFile(name) {
  const { store, keys } = await open();
  const key = keys.find(([, other]) => other === name);
  return key && new Blob([await resultOf(store.get(key))]);
}
