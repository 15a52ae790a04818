import { Document, visit } from 'yaml';
import { readPlainScalar } from './scalar.ts';

/** Writes documents that kubectl reads back as the same values. */
export function writeYaml(values: readonly unknown[]): string {
  const documents = values.map((value) => {
    const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
    visit(document, {
      Scalar(_key, node) {
        const misread = typeof node.value === 'string' && readPlainScalar(node.value) !== node.value;
        if (misread || node.value === '<<') node.type = 'QUOTE_DOUBLE';
      },
    });
    return document.toString({ lineWidth: 110 });
  });
  return documents.join('---\n');
}
