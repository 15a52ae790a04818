// The parser stumbles somewhere after the real fault, and speaks of implicit keys and flow mappings.

interface Fault {
  message: string;
  offset: number;
}

// Each pattern ends where the culprit begins. None looks into a comment.
const CULPRITS: [RegExp, string][] = [
  [/^(?=```)/m, 'this is a Markdown code fence. Delete that line'],
  [/^[ \t]*(?=\/\/|\/\*)/m, 'neither YAML nor JSON has such comments. Delete it'],
  [/^(?=<{7} |={7}$|>{7} )/m, 'this is the marker of a merge conflict. Resolve the conflict'],
  [/^[^#\n]*?(?=\{\{)/m, 'this looks like an unrendered Helm template. Render it first, with helm template'],
  [/^ *(?:-|[^#\n]*?:)?(?=\u00A0)/m, 'this is a no-break space, as copied from a web page. Type a plain one'],
];

/** Looks through the faulty document, up to the line where the parser gave up, for a cause that a person would know. */
export function likelyCause(text: string, fault: Fault): Fault {
  if (fault.message.startsWith('duplicate key')) return fault;
  if (fault.message.startsWith('Tabs'))
    return { offset: fault.offset, message: `${fault.message}. Indent with spaces` };
  const start = Math.max(0, text.lastIndexOf('\n---', fault.offset));
  const end = text.indexOf('\n', fault.offset);
  const suspect = text.slice(start, end < 0 ? undefined : end);
  for (const [pattern, message] of CULPRITS) {
    const found = pattern.exec(suspect);
    if (found) return { message, offset: start + found.index + found[0].length };
  }
  return fault;
}
