export const RATE = 16_000;
/** In samples. */
export const FRAME = 512;
