// The linter's rule for which code may import which. It is JavaScript because the linter loads it on Node 20.
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Each may import only those after it. The table in docs/architecture.md lists the same. */
export const LAYERS = [
  'src/cli',
  'src/server',
  'src/status',
  'src/plan',
  'src/scan',
  'webhooks',
  'certs',
  'src/install',
  'src/publish',
  'src/check',
  'src/fleet',
  'src/modules',
  'src/manager',
  'src/monitors',
  'src/slo',
  'src/sandbox',
  'src/operators',
  'src/catalogue',
  'src/apply',
  'src/sources',
  'src/http',
  'src/controller',
  'src/kube',
  'src/rules',
  'src/protection',
  'src/yaml',
  'src/api',
  'src/problems',
  'src/text',
  'src/base',
];

const FEATURES = new Set(['src/modules', 'src/monitors', 'src/slo']);

/**
 * Folders that do no I/O, besides every folder named `decide`. They may import only one another, which is what lets
 * a contract run anywhere.
 */
export const PURE_FOLDERS = [
  'webhooks/contracts',
  'src/monitors/formats',
  'src/monitors/sources',
  'src/monitors/spec',
  'src/monitors/targets',
  'src/slo/promql',
  'src/slo/rules',
  'src/slo/spec',
  'src/catalogue',
  'src/apply/patches',
  'src/apply/schema',
  'src/sources/kinds',
  'src/sources/references',
  'src/http/addresses',
  'src/rules',
  'src/protection',
  'src/yaml',
  'src/api',
  'src/problems',
  'src/text',
  'src/base',
];

/** Code is loaded lazily for each command and each component, for the network half of `check`, and for the client library. */
const LAZY_LOADERS = new Set([
  'src/cli/main.ts',
  'src/cli/all-commands.ts',
  'src/cli/commands/serve.ts',
  'src/cli/commands/check.ts',
  'src/server/add-on.ts',
  'webhooks/contracts/monitors.ts',
  'webhooks/contracts/slo.ts',
  'src/kube/config/credentials.ts',
]);

const PURE_PACKAGES = new Set([
  '@lezer/common',
  '@prometheus-io/lezer-promql',
  'ajv',
  'diff',
  'fastest-levenshtein',
  'fast-xml-parser',
  'ipaddr.js',
  'js-yaml',
  'lossless-json',
  'node:crypto',
  'p-limit',
  're2js',
  'rfc6902',
  'semver',
  'semver/classes/range.js',
  'semver/functions/lt.js',
  'semver/functions/valid.js',
  'typebox/schema',
]);

/** @param {string} file */
function layerOf(file) {
  return LAYERS.find((layer) => file.startsWith(`${layer}/`));
}

/** @param {string} file */
function isPure(file) {
  return file.includes('/decide/') || PURE_FOLDERS.some((folder) => file.startsWith(`${folder}/`));
}

/**
 * @param {string} from the importing file, relative to the root
 * @param {string} specifier
 * @returns {string | undefined} why the import is not allowed
 */
export function objection(from, specifier) {
  const own = layerOf(from);
  if (!own) return /^(src|webhooks|certs)\//.test(from) ? 'this folder is in no layer' : undefined;
  if (!specifier.startsWith('.')) {
    if (specifier === '@kubernetes/client-node' && own !== 'src/kube')
      return 'only src/kube imports the client';
    return isPure(from) && !PURE_PACKAGES.has(specifier)
      ? `pure code may not import ${specifier}`
      : undefined;
  }
  const to = relative(ROOT, resolve(ROOT, dirname(from), specifier)).replaceAll(sep, '/');
  const other = layerOf(to);
  if (!other || LAYERS.indexOf(other) < LAYERS.indexOf(own))
    return `${own} may not import ${to}, which is above it`;
  if (own !== other && FEATURES.has(own) && FEATURES.has(other)) return 'features do not import one another';
  return isPure(from) && !isPure(to)
    ? `pure code may not import ${to}, which is not in a pure folder`
    : undefined;
}

const direction = {
  create(context) {
    const from = relative(ROOT, context.filename).replaceAll(sep, '/');
    const check = ({ source }) => {
      const message = typeof source?.value === 'string' && objection(from, source.value);
      if (message) context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression(node) {
        check(node);
        if (layerOf(from) && !LAZY_LOADERS.has(from))
          context.report({ node, message: 'only commands and add-ons are loaded lazily' });
      },
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};

export default { meta: { name: 'layers' }, rules: { direction } };
