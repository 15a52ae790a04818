// Where objects have their pods and containers.
import { type FieldPath, kindKey, kindOf, type KubeObject, listAt } from '../../api/object.ts';

const POD = ['spec', 'template', 'spec'];
const POD_SPECS = new Map([
  ['Deployment.apps', POD],
  ['StatefulSet.apps', POD],
  ['DaemonSet.apps', POD],
  ['ReplicaSet.apps', POD],
  ['Job.batch', POD],
  ['Pod', ['spec']],
  ['CronJob.batch', ['spec', 'jobTemplate', ...POD]],
]);

export function podSpecPath(object: KubeObject): FieldPath | undefined {
  return POD_SPECS.get(kindKey(kindOf(object)));
}

export function containersOf(object: KubeObject): FieldPath[] {
  const pod = podSpecPath(object);
  const lists = pod ? ['containers', 'initContainers'].map((list) => [...pod, list]) : [];
  return lists.flatMap((list) => listAt(object, list).map((_, at) => [...list, at]));
}
