// Intercepts nodemailer. SMTP sends nothing until the server has spoken, so a refused connection would show no mail.
import { onLibrary } from "../core/libraries.ts";
import { intercept, type Method } from "../core/wrap.ts";
import { runEffect } from "./effect.ts";

interface Mailer {
  transporter?: { options?: { host?: string; port?: number } };
}

export function interceptMail(): void {
  onLibrary("nodemailer", ({ Mail }): undefined => {
    intercept<Mailer>((Mail as { prototype: object }).prototype, "sendMail", function (sendMail, mail, callback) {
      const { host, port } = this.transporter?.options ?? {};
      // A transport with no host hands the mail to a program or an HTTP client, which has its own interceptor.
      if (host === undefined) return sendMail.call(this, mail, callback);
      const accepted = [Object(mail).to].flat();
      const sent = runEffect(
        {
          name: `smtp:${host}`,
          args: Object(mail),
          acts: true,
          reads: false,
          to: { host, port: Number(port) || undefined },
        },
        () => sendMail.call(this, mail),
        () => ({
          messageId: "<1@mail.example>",
          accepted,
          rejected: [],
          response: "250 OK",
          envelope: { to: accepted },
        }),
      );
      if (typeof callback !== "function") return sent;
      return void sent.then((info) => callback(null, info), callback as Method);
    });
  });
}
