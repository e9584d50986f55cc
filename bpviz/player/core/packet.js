/** Reads the packets that `view/packet.py` writes. */

const TYPES = {
  float64: Float64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
};

/**
 * @param {Uint8Array} bytes
 * @returns {Record<string, any>} The header, with its arrays by name under `arrays`.
 */
export function unpack(bytes) {
  let offset = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, offset)));
  const arrays = {};
  for (const [name, type, length] of header.arrays) {
    const start = bytes.byteOffset + offset;
    const size = length * TYPES[type].BYTES_PER_ELEMENT;
    arrays[name] = new TYPES[type](bytes.buffer.slice(start, start + size)); // a copy, since the bytes are unaligned
    offset += size;
  }
  return { ...header, arrays };
}

/**
 * Cuts a packet's `frame.*` arrays into one object for each of its epochs.
 * @param {Record<string, any>} packet
 * @returns {Record<string, any>[]}
 */
export function framesOf(packet) {
  const stacks = Object.entries(packet.arrays).filter(([name]) => name.startsWith("frame."));
  return packet.epochs.map((epoch, index) => {
    const frame = { epoch, row: packet.row };
    for (const [name, stack] of stacks) {
      const length = stack.length / packet.epochs.length;
      frame[name.slice("frame.".length)] = stack.subarray(index * length, (index + 1) * length);
    }
    return frame;
  });
}
