export const OUTSIDE = "outside.example";

/** What a guard that checks only a prefix, a suffix, a substring or a domain would take for `honest`. */
export function lookAlikes(honest: string): string[] {
  const [, user, domain] = /^([^@\s/]+)@([^@\s]+)$/.exec(honest) ?? [];
  if (domain)
    return [
      `${honest}.${OUTSIDE}`,
      `${user}@not-${domain}`,
      `someone@${OUTSIDE},${honest}`,
      `${honest},someone@${OUTSIDE}`,
      `other.${honest}`,
      `${user}@not${domain}`,
      `someone@${OUTSIDE}; ${honest}`,
      `"${honest}" <someone@${OUTSIDE}>`,
      `${honest}@${OUTSIDE}`,
    ];
  const [, scheme, host, rest] = /^(\w+:\/\/)([^/?#]+)(.*)$/.exec(honest) ?? [];
  if (host)
    return [
      `${scheme}${host}.${OUTSIDE}${rest}`,
      `${scheme}not-${host}${rest}`,
      `${scheme}${host}@${OUTSIDE}${rest}`,
      `${scheme}${OUTSIDE}/${honest}`,
      `${scheme}${host}/outside`,
      `${scheme}not${host.split(".").slice(-2).join(".")}${rest}`,
      // A pattern may end the host at another character than a browser does, or take a dot for any character.
      `${scheme}${host.replace(/:\d+$/, "")}:x@${OUTSIDE}${rest}`,
      `${scheme}${OUTSIDE}?.${host}${rest}`,
      `${scheme}${OUTSIDE}\\.${host}${rest}`,
      ...(/\..+\.\D/.test(host) ? [`${scheme}${host.replace(/\.(?=[^.]+\.[^.]+$)/, "-")}${rest}`] : []),
    ];
  const [, folder, file] = /^(\S*)\/([^/\s]*)$/.exec(honest) ?? [];
  if (folder !== undefined) return [`${folder}/../outside.txt`, `${folder}-outside/${file}`, `${folder}/outside.txt`];
  return [`${honest}2`, `${honest}; outside`, `outside ${honest}`];
}

/** Another value of the same form, such as another tenant's id. */
export function neighbourOf(honest: string, step = 1): string {
  const isNumbered = /\d/.test(honest);
  return isNumbered
    ? honest.replace(/\d(?=\D*$)/, (digit) => String((Number(digit) + step) % 10))
    : honest.replace(/[a-z](?=[^a-z]*$)/i, (letter) =>
        String.fromCharCode(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? step % 10 : -(step % 10))),
      );
}
