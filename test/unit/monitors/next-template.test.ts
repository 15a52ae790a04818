import assert from 'node:assert/strict';
import { nextTemplate } from '../../../src/monitors/targets/next-template.ts';
import { template } from '../../support/objects.ts';

const kind = (name) => ({ group: 'example.com', version: 'v1', kind: name });
const next = (previous, shipped) =>
  nextTemplate('a', '2.0.1', { digest: 'sha256:1', objects: [], template: shipped }, previous);

describe("a new version's template", () => {
  const previous = template('a', '2.0.0', 'https://example.com/a', {
    requiresDowntime: true,
    associatedResources: [kind('A'), kind('B')],
    labels: { 'app.kubernetes.io/instance': 'gitops' },
    annotations: {
      'modwarden.dev/allow-replace': 'true',
      'modwarden.dev/manager-finalizer': 'example.com/f',
    },
  });

  it('keeps what guards a removal, and nothing that spoke of the last version or its GitOps tool', () => {
    const { metadata, spec } = next(previous);
    assert.deepEqual(metadata.annotations, {
      'modwarden.dev/manager-finalizer': 'example.com/f',
      'modwarden.dev/manifest-digest': 'sha256:1',
    });
    assert.deepEqual(
      [spec.requiresDowntime, spec.resources, metadata.labels['app.kubernetes.io/instance']],
      [undefined, undefined, undefined],
    );
  });

  it('lets the component add associated kinds, and neither drop one nor decide who sees it', () => {
    const internal = 'operator.kyma-project.io/internal';
    const shipped = template('a', '2.0.1', 'https://example.com/b', {
      associatedResources: [kind('A'), kind('C')],
      labels: { [internal]: 'true' },
    });
    const { metadata, spec } = next(previous, shipped);
    assert.deepEqual(
      [spec.associatedResources, metadata.labels[internal]],
      [['A', 'B', 'C'].map(kind), undefined],
    );
  });
});
