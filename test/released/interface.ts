// Reads the public interface of a built checkout from outside: from its command, and from the files that it ships.
import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fileServer } from '../support/file-server.ts';
import { start } from '../support/process.ts';
import { contractCases } from './contract-cases.ts';
import { readDocuments } from './records.ts';

const packageOf = (root) => JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function run(root, args, options = {}) {
  return start(process.execPath, [join(root, packageOf(root).bin.modwarden), ...args], options).ended;
}

/** The term and the description of each entry under a heading of --help. */
function helpEntries(help, heading) {
  const [, section = ''] = new RegExp(`^${heading}:\\n((?: .*\\n)+)`, 'm').exec(help) ?? [];
  return Array.from(section.replaceAll(/\n {3,}/g, ' ').matchAll(/^ {2}(.+?) {2,}(.*)$/gm), (match) =>
    match.slice(1),
  );
}

// A default that the description gives in words is prose, and may be reworded.
function valuesIn(description) {
  const [, choices] = /choices: ("[^"]*"(?:, "[^"]*")*)/.exec(description) ?? [];
  const [, quoted, bare] = /default: (?:"([^"]*)"|(\d\w*|\w+(?=\) \(choices)))\)/.exec(description) ?? [];
  return { choices: choices && JSON.parse(`[${choices}]`), default: quoted ?? bare };
}

async function commands(root, path = []) {
  const { code, stdout: help, stderr } = await run(root, [...path, '--help']);
  assert.equal(code, 0, stderr);
  const command = ['modwarden', ...path].join(' ');
  // An argument goes by its position, since nobody types its name.
  const positional = [...help.split('\n')[0].matchAll(/([<[])(?!options|command)([\w-]+)(\.{3})?/g)];
  const required = positional.flatMap(([, bracket], index) =>
    bracket === '<' ? `argument ${index + 1}` : [],
  );
  const found = { [command]: { required } };
  const described = new Map(helpEntries(help, 'Arguments'));
  for (const [index, [, , name, variadic]] of positional.entries()) {
    found[`${command} argument ${index + 1}`] = {
      variadic: variadic && true,
      ...valuesIn(described.get(name) ?? ''),
    };
  }
  for (const [term, description] of helpEntries(help, 'Options')) {
    const [, short, long, bracket] = /^(?:(-\w), )?(--[\w-]+)(?: ([<[]))?/.exec(term);
    const value = { '<': 'needed', '[': 'optional' }[bracket] ?? 'none';
    found[`${command} ${long}`] = { short, value, ...valuesIn(description) };
  }
  for (const [term] of helpEntries(help, 'Commands')) {
    const [name] = term.split(' ');
    if (name !== 'help') Object.assign(found, await commands(root, [...path, name]));
  }
  return found;
}

const SEVERITIES = { error: 'deny', warning: 'warn', note: 'mutate' };

/** The command lists no severities, so each contract is made to fire. One that does not has no severity. */
async function contracts(root) {
  const [web, cwd] = [await fileServer(), mkdtempSync(join(tmpdir(), 'modwarden-test-'))];
  const found = {};
  try {
    for (const { args, files } of contractCases(web)) {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
      const { stdout, stderr } = await run(root, [...args, '--output', 'sarif'], { cwd });
      assert.notEqual(stdout, '', stderr);
      const [{ tool, results }] = JSON.parse(stdout).runs;
      for (const { id } of tool.driver.rules) found[`${args[0]} ${id}`] ??= {};
      for (const { ruleId, level } of results) {
        const contract = found[`${args[0]} ${ruleId}`];
        const severities = new Set([SEVERITIES[level], ...(contract.severity?.split(' and ') ?? [])]);
        contract.severity = [...severities].toSorted().join(' and ');
      }
    }
  } finally {
    rmSync(cwd, { recursive: true });
    await web.stop();
  }
  return Object.fromEntries(Object.entries(found).toSorted(([a], [b]) => a.localeCompare(b, 'en')));
}

function fieldsOf(path, schema) {
  const { properties = {}, items, additionalProperties } = schema;
  const field = {
    type: schema['x-kubernetes-int-or-string'] ? 'int-or-string' : (schema.type ?? 'any'),
    enum: schema.enum,
    required: schema.required,
    default: typeof schema.default === 'object' ? JSON.stringify(schema.default) : schema.default,
    nullable: schema.nullable,
    keepsUnknownFields: schema['x-kubernetes-preserve-unknown-fields'],
    listKeys: schema['x-kubernetes-list-map-keys']?.join(),
  };
  return [
    [path, field],
    ...Object.entries(properties).flatMap(([name, child]) => fieldsOf(`${path}.${name}`, child)),
    ...(items ? fieldsOf(`${path}[]`, items) : []),
    ...(typeof additionalProperties === 'object' ? fieldsOf(`${path}.*`, additionalProperties) : []),
  ];
}

function crds(root) {
  const folder = join(root, 'manifests');
  const definitions = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => basename(dirname(path)) === 'crds' && path.endsWith('.yaml'))
    .toSorted()
    .flatMap((path) => readDocuments(folder, path));
  const entries = definitions.flatMap(({ metadata, spec: { names, scope, versions } }) => [
    [metadata.name, { ...names, scope }],
    ...versions.flatMap(({ name, served, subresources = {}, additionalPrinterColumns = [], schema }) => {
      const kind = `${names.kind}/${name}`;
      return [
        [`${metadata.name} ${name}`, { served, subresources: Object.keys(subresources) }],
        ...additionalPrinterColumns.map(({ name: column, type, jsonPath, priority = 0 }) => [
          `${kind} column ${column}`,
          { type, jsonPath, priority },
        ]),
        ...fieldsOf(kind, schema.openAPIV3Schema),
      ];
    }),
  ]);
  return Object.fromEntries(entries);
}

function valuesOf(values, prefix = '') {
  return Object.entries(values).flatMap(([key, value]) => {
    if (typeof value !== 'object') return [[prefix + key, { default: value }]];
    if (Array.isArray(value)) return [[prefix + key, { default: JSON.stringify(value) }]];
    return [[prefix + key, { type: 'object' }], ...valuesOf(value, `${prefix}${key}.`)];
  });
}

function chart(root) {
  return Object.fromEntries(valuesOf(readDocuments(root, 'manifests/values.yaml')[0]));
}

async function exported(root) {
  const { name, bin, exports } = packageOf(root);
  const found = Object.fromEntries(Object.keys(bin).map((command) => [`bin ${command}`, {}]));
  for (const [path, { types, default: code }] of Object.entries(exports)) {
    const declarations = types ? readFileSync(join(root, types), 'utf8') : '';
    found[name + path.slice(1)] = {
      values: code && Object.keys(await import(pathToFileURL(join(root, code)).href)),
      types: [...declarations.matchAll(/^export (?:type \{(.*)\}|(?:type|interface) (\w+))/gm)].flatMap(
        ([, list, one]) => (list ?? one).split(',').map((type) => type.trim().split(' ').at(-1)),
      ),
    };
  }
  return found;
}

/** By the name of its file in a record. Each takes the root of a checkout. */
export const INTERFACE = { commands, contracts, crds, chart, package: exported };

/** The metrics of a running server. Only a metric that has samples shows its labels. */
export async function metricsOf({ child: { spawnargs } }) {
  const port = spawnargs[spawnargs.indexOf('--metrics-port') + 1];
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const own = text.matchAll(/^# TYPE ((?:modwarden|lifecycle_mgr)_\w+) (\w+)$/gm);
  return Object.fromEntries(
    Array.from(own, ([, name, type]) => {
      const [, sample = ''] = new RegExp(`^${name}(?:_count)?\\{(.*)\\}`, 'm').exec(text) ?? [];
      return [name, { type, labels: Array.from(sample.matchAll(/(\w+)="/g), ([, label]) => label) }];
    }),
  );
}
