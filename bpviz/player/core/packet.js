/** Reads Python's packets: a header's length in four bytes, the header as JSON, and then the arrays that it lists. */

/** @import { NumberArray, Row, Stacked } from "../protocol.d.ts" */

const TYPES = {
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
};

/**
 * @param {Uint8Array} bytes
 * @returns {unknown} The header, with its arrays by name under `arrays`. The caller knows its type.
 */
export function unpack(bytes) {
  let offset = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  /** @type {{arrays: [name: string, type: keyof typeof TYPES, length: number][]}} */
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, offset)));
  /** @type {Record<string, NumberArray>} */
  const arrays = {};
  for (const [name, type, length] of header.arrays) {
    const size = length * TYPES[type].BYTES_PER_ELEMENT;
    const copy = new Uint8Array(bytes.subarray(offset, offset + size)); // since the bytes are unaligned
    arrays[name] = new TYPES[type](copy.buffer);
    offset += size;
  }
  return { ...header, arrays };
}

/**
 * Cuts a packet's `frame.*` arrays into one object for each of its epochs.
 * @template {{epoch: number, row: Row}} Each
 * @param {Stacked<Each>} packet
 * @returns {Each[]}
 */
export function framesOf(packet) {
  const arrays = /** @type {Record<string, NumberArray>} */ (packet.arrays);
  const stacks = Object.entries(arrays).filter(([name]) => name.startsWith("frame."));
  return packet.epochs.map((epoch, index) => {
    /** @type {Record<string, NumberArray | Row>} */
    const frame = { epoch, row: packet.row };
    for (const [name, stack] of stacks) {
      const length = stack.length / packet.epochs.length;
      frame[name.slice("frame.".length)] = stack.subarray(index * length, (index + 1) * length);
    }
    return /** @type {Each} */ (frame);
  });
}
