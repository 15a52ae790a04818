import { conditions, flag, object, observedGeneration, shape, text } from './parts.ts';
import * as part from './parts.ts';

function required(description: string): {
  type: 'string';
  description: string;
  minLength: 1;
  maxLength: 2048;
} {
  return { ...text(description), minLength: 1, maxLength: 2048 };
}

const polling = {
  interval: { ...text('How often to poll, from 1s to 168h.'), default: '5m' },
  timeout: { ...text('How long each request may take, from 1s to 10m.'), default: '30s' },
  suspend: flag('True stops the polling, and leaves the target as it is.'),
  secretRef: object(
    "A Secret with credentials, a ca.crt, or both. It is in the monitor's namespace, or for a monitor that has none, in Modwarden's.",
    ['name'],
    { name: required('Its name.') },
  ),
} as const;

const status = shape('What the last poll found.', {
  latest: text('What the target was last pointed at.'),
  previous: text('What it was pointed at before that.'),
  version: text('The version, tag or branch that latest stands for.'),
  question: text('A hash of the spec that found latest. While it stays the same, the version only rises.'),
  lastHandledPollNow: text('The value of modwarden.dev/poll-now that the last poll began with.'),
  observedGeneration,
  conditions,
});

const image = required("The name of the kpack Image, in the monitor's namespace.");
const semver = required(
  'A range of semantic versions, such as ^1.2 or ">=1.0.0 <3". The highest in it is taken.',
);

export const monitorStoreSchema = object(
  'Follows image tags, and writes their digests into a kpack ClusterStore.',
  ['spec'],
  {
    spec: object('What to follow, and where to write it.', ['clusterStore', 'images'], {
      clusterStore: required('The name of the ClusterStore.'),
      images: {
        type: 'array',
        description: 'The tags to follow, such as paketobuildpacks/java:latest.',
        minItems: 1,
        maxItems: 100,
        items: required('A tag.'),
      },
      mode: {
        ...text("Replace drops a repository's earlier digests from the store, and Append keeps them."),
        enum: ['Replace', 'Append'],
        default: 'Replace',
      },
      ...polling,
    }),
    status,
  },
);

export const monitorStackSchema = object(
  'Follows two image tags, and writes their digests into a kpack ClusterStack together.',
  ['spec'],
  {
    spec: object('What to follow, and where to write it.', ['clusterStack', 'buildImage', 'runImage'], {
      clusterStack: required('The name of the ClusterStack.'),
      buildImage: required('The tag of the build image.'),
      runImage: required('The tag of the run image.'),
      ...polling,
    }),
    status,
  },
);

export const monitorMavenSourceSchema = object(
  "Follows an artifact in a Maven repository, and writes its URL into a kpack Image's source.",
  ['spec'],
  {
    spec: object('What to follow, and where to write it.', ['image', 'repository', 'groupId', 'artifactId'], {
      image,
      repository: required('The URL of the repository.'),
      groupId: required('The group, such as com.example.'),
      artifactId: required('The artifact.'),
      versions: required(
        'A Maven range such as [1.0,2.0), or one SNAPSHOT version. By default, any release.',
      ),
      classifier: text('The classifier, where the file has one.'),
      extension: { ...required("The file's extension."), default: 'jar' },
      ...polling,
    }),
    status,
  },
);

export const monitorGitSourceSchema = object(
  "Follows a branch or tag of a git repository, and writes its commit into a kpack Image's source.",
  ['spec'],
  {
    spec: object(
      'What to follow, and where to write it. With no branch, tag or semver, the default branch.',
      ['image', 'url'],
      {
        image,
        url: required('The https:// URL of the repository.'),
        branch: required('The branch to follow.'),
        tag: required('The tag to follow.'),
        semver,
        tagPrefix: required('With semver: what comes before the version in a tag, such as web/ or release-.'),
        ...polling,
      },
    ),
    status,
  },
);

export const monitorModuleSchema = object(
  "Follows a module's OCM component, publishes each new version, and moves a channel to it. Whoever can write one is in effect cluster-admin.",
  ['spec'],
  {
    spec: object('What to follow, and where to write it.', ['module', 'channel', 'repository'], {
      module: { ...part.moduleName, minLength: 1 },
      channel: { ...part.channel, description: 'The channel to move.' },
      repository: required(
        "The registry and path that hold the components, which may go on with /component-descriptors/ and this one's name.",
      ),
      semver,
      ...polling,
    }),
    status,
  },
);
