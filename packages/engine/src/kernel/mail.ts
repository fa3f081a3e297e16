import { LazyError, messageOf } from "@lazy/core/errors";
import type { Mail } from "@lazy/core/notifications/notice";
import { trustOptions } from "@lazy/network/authorities";
import { createTransport } from "nodemailer";
import type { Engine } from "./engine";

const TIMEOUT_MS = 15_000;

/**
 * Plain text only, so that nobody's text becomes markup. The mail server's own answer goes only to the log.
 */
export async function sendMail(engine: Engine, address: string, mail: Mail): Promise<void> {
  if (!engine.env.mail) throw new LazyError("not_delivered", "This install sends no mail.");
  const { url, from } = engine.env.mail;
  const timeouts = { connectionTimeout: TIMEOUT_MS, greetingTimeout: TIMEOUT_MS, socketTimeout: TIMEOUT_MS };
  try {
    const transport = createTransport({ url, ...timeouts, tls: trustOptions() });
    // As an object, an address with a comma in it stays one recipient.
    await transport.sendMail({ from, to: { name: "", address }, ...mail });
  } catch (error) {
    engine.log.warn({ cause: messageOf(error) }, "A mail could not be sent");
    throw new LazyError(
      "not_delivered",
      "The mail server did not take the mail. The server's log has the cause.",
    );
  }
}
