/** Takes the place of the `entities` package in the parser. The browser has that table already. */

import { decodeNamedCharacterReference } from "decode-named-character-reference";

/** Of one reference, such as `&amp;`. */
export const decodeHTMLStrict = (reference: string) =>
  decodeNamedCharacterReference(reference.slice(1, -1)) || reference;
