const MAX_LENGTH = 64;

export interface ToolNames {
  toProvider(id: string): string;
  /** A name that stands for no tool is left as it is. */
  fromProvider(name: string): string;
}

/**
 * Providers refuse a dot in a tool's name, and more than 64 characters. An id has no underscore and no capital, so
 * neither a replaced dot nor the ending of a shortened name can make two names alike.
 */
export function toolNamesOf(ids: string[]): ToolNames {
  const names = ids.map((id, index) => {
    const name = id.replaceAll(".", "_");
    const ending = `_N${index}`;
    return name.length <= MAX_LENGTH ? name : name.slice(0, MAX_LENGTH - ending.length) + ending;
  });
  return {
    // A model may call a tool that does not exist, and that call goes back to the provider with the history.
    toProvider: (id) => names[ids.indexOf(id)] ?? (id.replace(/[^\w-]/g, "_").slice(0, MAX_LENGTH) || "_"),
    fromProvider: (name) => ids[names.indexOf(name)] ?? name,
  };
}
