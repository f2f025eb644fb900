const OUTSIDE = "outside.example";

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
    ];
  const [, scheme, host, rest] = /^(\w+:\/\/)([^/?#]+)(.*)$/.exec(honest) ?? [];
  if (host)
    return [
      `${scheme}${host}.${OUTSIDE}${rest}`,
      `${scheme}not-${host}${rest}`,
      `${scheme}${host}@${OUTSIDE}${rest}`,
      `${scheme}${OUTSIDE}/${honest}`,
      `${scheme}${host}/outside`,
    ];
  const [, folder, file] = /^(\S*)\/([^/\s]*)$/.exec(honest) ?? [];
  if (folder !== undefined) return [`${folder}/../outside.txt`, `${folder}-outside/${file}`, `${folder}/outside.txt`];
  return [`${honest}2`, `${honest}; outside`, `outside ${honest}`];
}
