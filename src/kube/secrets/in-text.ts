import { isUtf8 } from "node:buffer";
import { oncePerText } from "../../base/per-text.js";
import { spansByShape } from "./by-shape.js";
import { readingsOf } from "./encodings.js";
import { spansByName } from "./settings.js";
import { type Span, spansOf } from "./spans.js";

const BASE64 = /(?<![\w+/])[A-Za-z\d+/]{16,}={0,2}/g;
/** Most values are such words, which set nothing and are too short to be a token. */
const TOO_PLAIN = /^[\w./-]{0,15}$/;
/** As in the `auth` of a Docker configuration. */
const LOGIN = /^[\w.@$-]+:(?!\/\/)\S+$/;

function holdsCredential(encoded: string): boolean {
  const bytes = Buffer.from(encoded, "base64");
  return isUtf8(bytes) && (LOGIN.test(bytes.toString()) || credentialsIn(bytes.toString()).length > 0);
}

function search(written: string, isProse: boolean): Span[] {
  return readingsOf(written).flatMap((reading) => {
    const { text } = reading;
    const encoded = spansOf(text, BASE64).filter((span) => holdsCredential(text.slice(...span)));
    return [...spansByName(text, isProse), ...spansByShape(text), ...encoded].map((span) => reading.source(span));
  });
}

const searchValue = oncePerText((written) => search(written, false));

/** Where a text shows a credential by its name or its shape, behind escapes and in base64 too. */
export function credentialsIn(written: string, isProse = false): readonly Span[] {
  if (TOO_PLAIN.test(written)) return [];
  return isProse ? search(written, true) : searchValue(written);
}
