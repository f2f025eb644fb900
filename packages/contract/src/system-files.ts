/** Whether Finder or Explorer leaves a file of this name in a folder that is opened, copied or unzipped. */
export function isSystemFile(name: string): boolean {
  return /^(\.DS_Store|\._.*|(eh)?thumbs\.db|desktop\.ini|\.directory|Icon\r)$/is.test(name);
}
