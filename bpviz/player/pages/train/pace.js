/** The automatic speed of playback, which spends most of its time where the network learns. */

/** @import { Frame } from "../../protocol.d.ts" */

const LEARNING_SHARE = 0.75; // of the time is spread by the fall of the cost, and the rest evenly
const MAX_SLOWING = 5; // or a cost that falls in one epoch would stop the picture

/**
 * @param {Pick<Frame, "epoch" | "scores">[]} frames All of a run's, in order.
 * @returns {((epoch: number) => number) | undefined} How many times as long as on average an epoch is shown. Undefined
 *   if the cost never falls.
 */
export function paceOf(frames) {
  let lowest = Infinity;
  const best = frames.map(({ scores }) => (lowest = Math.min(lowest, scores[0])));
  const [fall, epochs] = [best[0] - lowest, frames.at(-1)?.epoch ?? 0];
  if (!(fall > 0 && fall < Infinity)) return;
  // The plateau before the cost begins to fall is part of the learning, so it gets at least the average.
  const slowing = frames.slice(1).map(({ epoch }, n) => {
    const share = (best[n] - best[n + 1]) / fall / ((epoch - frames[n].epoch) / epochs);
    const least = best[0] - best[n] < fall / 2 ? 1 : 0;
    return Math.max(least, Math.min(MAX_SLOWING, 1 - LEARNING_SHARE + LEARNING_SHARE * share));
  });
  return (epoch) => slowing[frames.findLastIndex((frame) => frame.epoch <= epoch)] ?? 1;
}
