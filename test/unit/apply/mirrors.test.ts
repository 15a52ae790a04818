import assert from 'node:assert/strict';
import { mirrorImages } from '../../../src/apply/decide/mirrors.ts';
import { deployment, edited } from '../../support/objects.ts';

const RULES = [
  'quay.io=m.example.com/quay',
  'quay.io/special=m.example.com/s',
  'docker.io=m.example.com/hub',
];
const podOf = (fields, rules = RULES) =>
  mirrorImages([edited(deployment('a/b', 'x'), { 'spec.template.spec': fields })], rules)[0].spec.template
    .spec;

describe('--image-mirror', () => {
  it('rewrites whole steps of a path, by the longest prefix, and knows the short names of Docker Hub', () => {
    const cases = {
      'quay.io/a/b:1': 'm.example.com/quay/a/b:1',
      'quay.io/special@sha256:00': 'm.example.com/s@sha256:00',
      'quay.io/specialist/b': 'm.example.com/quay/specialist/b',
      'quay.io.example.com/a': 'quay.io.example.com/a',
      'quay.io:5000/a': 'quay.io:5000/a',
      nginx: 'm.example.com/hub/library/nginx',
      'rook/ceph:v1': 'm.example.com/hub/rook/ceph:v1',
    };
    const containers = Object.keys(cases).map((image) => ({ image }));
    const pod = podOf({ containers, initContainers: containers });
    for (const list of [pod.containers, pod.initContainers])
      assert.deepEqual(
        list.map(({ image }) => image),
        Object.values(cases),
      );
  });

  it('finds images in the environment and the arguments, also in lists, and leaves other text alone', () => {
    const others = [
      'https://quay.io/docs',
      'quay.io',
      'info',
      'apps/v1',
      'localhost:8080',
      'me@quay.io/x',
      '/var/run/a:b',
      'kube-system/coredns:53',
    ];
    const texts = ['4.0=quay.io/a:1\n4.1=quay.io/a:2\n', '--image=rook/ceph:v1', ...others];
    const [{ env, args }] = podOf({
      containers: [{ env: texts.map((value) => ({ value })), args: texts }],
    }).containers;
    const wanted = [
      '4.0=m.example.com/quay/a:1\n4.1=m.example.com/quay/a:2\n',
      '--image=m.example.com/hub/rook/ceph:v1',
      ...others,
    ];
    assert.deepEqual([env.map(({ value }) => value), args], [wanted, wanted]);
  });
});
