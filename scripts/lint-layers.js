// The linter's rule for which code may import which. It is JavaScript because the linter loads it on Node 20.
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Each may import only those after it. */
const LAYERS = [
  'src/cli',
  'webhooks',
  'certs',
  'src/fleet',
  'src/install',
  'src/status',
  'src/publish',
  'src/modules',
  'src/manager',
  'src/check',
  'src/monitors',
  'src/slo',
  'src/sandbox',
  'src/catalogue',
  'src/apply',
  'src/sources',
  'src/controller',
  'src/kube',
  'src/rules',
  'src/api',
];

const FEATURES = new Set(['src/modules', 'src/monitors', 'src/slo']);

/** Code that does no I/O. It may import only its like, which is what lets a contract run anywhere. */
const PURE = [
  /^src\/(api|rules|catalogue|apply\/patches)\//,
  /^src\/apply\/(crd-fit|difference|each|field-owners|images|immutable|inventory|offline-plan|ownership|placeholders|plan|readiness|schema-changes|sharing|stored-form|user-data)\.ts$/,
  /^src\/modules\/(census|desired|downgrade|holds|inherited|installation|intent|lifecycle|maintenance|manifest-name|moves|ordering|presumed|report|requirements|resolve|rollback|template-faults|template-fit|visibility|waits)\.ts$/,
  /^src\/fleet\/(runtime-kyma|runtime-view|visible-catalogue)\.ts$/,
  /^src\/monitors\/(sources\/.*|claims|faults|git-refs|maven-metadata|maven-version|monitor|once-each|source|versions)\.ts$/,
  /^src\/sources\/(host-pattern|hosts|image-tag|link|registry-address|web-address)\.ts$/,
  /^src\/slo\/((spec|rules)\/.*|rulers\/(difference|systems)|kinds|render)\.ts$/,
  /^webhooks\/(contracts\/.*|channel-edit|monitor-edit|slo-edit|deletion-guard|default-crs|kyma-edit|modes|rulebook|sites)\.ts$/,
];

const PURE_PACKAGES = new Set([
  '@lezer/common',
  '@prometheus-io/lezer-promql',
  'ajv',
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
  'typebox/schema',
  'yaml',
]);

/** @param {string} file */
function layerOf(file) {
  return LAYERS.find((layer) => file.startsWith(`${layer}/`));
}

/** @param {string} file */
function isPure(file) {
  return PURE.some((pattern) => pattern.test(file));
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
    ? `pure code may not import ${to}, which is not listed as pure`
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
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};

export default { meta: { name: 'layers' }, rules: { direction } };
