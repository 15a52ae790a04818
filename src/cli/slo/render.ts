import { Command, Option } from 'commander';
import { describeObject } from '../../api/describe.ts';
import { OPENSLO_GROUP, SERIES_LABEL_PREFIX } from '../../api/names.ts';
import { kindOf } from '../../api/object.ts';
import { SLOS } from '../../api/resources.ts';
import { type Contents, readContents } from '../../check/documents.ts';
import { readInputs } from '../../check/files.ts';
import { InputError } from '../../problems/errors.ts';
import { problemText } from '../../problems/problem.ts';
import { type ObjectProblem, render } from '../../slo/rules/render.ts';
import { labelsOfTheObject } from '../../slo/spec/alert-context.ts';
import { inert } from '../../text/wording.ts';
import { writeYaml } from '../../yaml/write.ts';
import { namespaceOption } from '../options.ts';
import { say } from '../output.ts';

interface Flags {
  format: 'prometheusrule' | 'prometheus';
  namespace: string;
}

type Located = Omit<ObjectProblem, 'reason'>;

/** What keeps an OpenSLO document from being read at all. */
function misfitsIn({ documents }: Contents): Located[] {
  return documents.flatMap(({ object, schemaErrors }) => {
    if (object.apiVersion.startsWith('openslo/')) {
      const message = `${object.apiVersion} is not supported. Convert it to openslo/v1.`;
      return [{ object, path: ['apiVersion'], message }];
    }
    if (!object.apiVersion.startsWith('openslo')) return [];
    return schemaErrors.map(({ message, remedy, path }) => ({
      object,
      path,
      message: `${describeObject(object)}: ${message} ${remedy}`,
    }));
  });
}

/** What the files say, and the output has no place for. */
function lostIn({ documents }: Contents, format: Flags['format']): Located[] {
  return documents.flatMap(({ object, dropped = [] }) => {
    const unplaced = format === 'prometheus' && object.kind === SLOS.kind ? labelsOfTheObject(object) : [];
    const lost = unplaced.map((key) => ({
      path: ['metadata', 'labels', key],
      message: `metadata.labels.${key} is left out, since a rule file has no labels of its own.`,
      remedy: `To have it on the series and the alerts, name it ${SERIES_LABEL_PREFIX}${key}.`,
    }));
    return [...dropped, ...lost].map((loss) => ({
      ...loss,
      object,
      message: `${describeObject(object)}: ${loss.message}`,
    }));
  });
}

async function renderFiles(paths: string[], { format, namespace }: Flags): Promise<void> {
  const contents = readContents(await readInputs(paths, () => process.stdin), namespace);
  const sources = new Map(contents.documents.map((document) => [document.object, document]));
  const located = ({ object, path, ...problem }: Located): string => {
    const { line, column } = sources.get(object)?.locate(path) ?? {};
    return inert(`${sources.get(object)?.file}:${line}:${column}: ${problemText(problem)}`);
  };
  const unreadable = contents.unreadable.map(({ file, line, column, message }) =>
    inert(`${file}:${line}:${column}: ${message}`),
  );
  const misfits = [...unreadable, ...misfitsIn(contents).map(located)];
  if (misfits.length > 0) throw new InputError([...new Set(misfits)].join('\n'));

  const objects = [...sources.keys()].filter((object) => kindOf(object).group === OPENSLO_GROUP);
  if (!objects.some(({ kind }) => kind === SLOS.kind))
    throw new InputError('there is no SLO to render. Check the paths.');
  const { errors, warnings, groups, objects: rules } = render(objects);
  // Nothing is printed then, or a pipeline would deploy the rest and drop these SLOs' alerts.
  if (errors.length > 0) throw new InputError(errors.map(located).join('\n'));
  for (const warning of [...lostIn(contents, format), ...warnings]) say(`warning: ${located(warning)}`);
  process.stdout.write(writeYaml(format === 'prometheus' ? [{ groups }] : rules));
}

export function renderCommand(): Command {
  const namespace = namespaceOption().default('default');
  namespace.description = 'the namespace of objects that name none';
  const format = new Option('--format <format>', 'objects for the Prometheus Operator, or a plain rule file');
  return new Command('render')
    .description('print the Prometheus rules of OpenSLO files, with no cluster')
    .argument('<path...>', 'files and folders, or - for standard input')
    .addOption(format.choices(['prometheusrule', 'prometheus']).default('prometheusrule'))
    .addOption(namespace)
    .addHelpText(
      'after',
      '\nExamples:\n  modwarden slo render slos/ | kubectl apply -f -\n  modwarden slo render slos/ --format prometheus > rules.yaml',
    )
    .action(renderFiles);
}
