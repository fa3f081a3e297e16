import { createHash } from "node:crypto";

function integer(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const text = (ascii: string) => Buffer.concat([integer(ascii.length, 2), Buffer.from(ascii)]);

/** A PEM bundle as a JKS file, since Java reads no PEM, and a worker need not have `keytool`. */
export function javaTrustStore(bundle: string): Buffer {
  const entries = [...bundle.matchAll(/BEGIN CERTIFICATE-----([^-]+)/g)].map(([, base64 = ""], at) => {
    const der = Buffer.from(base64, "base64");
    const [trustedEntry, date] = [integer(2, 4), Buffer.alloc(8)];
    return Buffer.concat([trustedEntry, text(`ca-${at}`), date, text("X.509"), integer(der.length, 4), der]);
  });
  const body = Buffer.concat([integer(0xfeedfeed, 4), integer(2, 4), integer(entries.length, 4), ...entries]);
  // The format's checksum, with the password that every JDK's own store has.
  const password = Buffer.from("changeit", "utf16le").swap16();
  const checksum = createHash("sha1").update(password).update("Mighty Aphrodite").update(body).digest();
  return Buffer.concat([body, checksum]);
}
