/** The named groups that a path has matched, with their % escapes decoded. Throws `URIError` for a bad one. */
export function paramsOf(match: RegExpExecArray | null): Record<string, string> {
  const params: Record<string, string> = {};
  const groups = match?.groups ?? {};
  for (const name in groups) {
    const text = groups[name];
    if (text !== undefined) params[name] = text.includes('%') ? decodeURIComponent(text) : text;
  }
  return params;
}
