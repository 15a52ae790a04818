import assert from 'node:assert/strict';
import { commandText, forCluster } from '../../../src/problems/command.ts';
import { errorText, InputError, ProblemError } from '../../../src/problems/errors.ts';
import { joinProblems, problemText } from '../../../src/problems/problem.ts';

const CHOICE = { kubeconfig: 'my config', context: 'staging', kyma: 'eu-1', namespace: 'ours' };
const FLAGS = "--kyma eu-1 --context staging --kubeconfig 'my config'";

describe('a printed command', () => {
  it('gets every flag that chose the cluster, and for kubectl only those that kubectl has', () => {
    assert.equal(commandText(['modwarden', 'status'], CHOICE), `modwarden status ${FLAGS} --namespace ours`);
    assert.equal(
      commandText(['kubectl', 'delete', 'role', '--', '-x'], CHOICE),
      "kubectl delete role --context staging --kubeconfig 'my config' -- -x",
    );
  });

  it("gets them in the server's text too, once, and wherever it stands in a sentence", () => {
    const choice = { ...CHOICE, namespace: undefined };
    assert.equal(
      forCluster('See modwarden status --kyma eu-1. Or: modwarden enable a-b --version 1.0.0-rc.1+b', choice),
      `See modwarden status ${FLAGS}. Or: modwarden enable a-b --version 1.0.0-rc.1+b ${FLAGS}`,
    );
    assert.equal(
      forCluster('modwarden enable a --version 1.0.0 -n ours', CHOICE),
      `modwarden enable a --version 1.0.0 -n ours ${FLAGS}`,
    );
    assert.equal(forCluster('which modwarden diff lists', CHOICE), 'which modwarden diff lists');
  });

  it("gets them in an error, whose quotations of the user's input stay as they are", () => {
    const command = ['kubectl', 'get', 'crd'];
    const error = new ProblemError('Any', 'it failed', 'Run', { command });
    assert.equal(
      errorText(error, { context: 'staging' }),
      'it failed. Run: kubectl get crd --context staging',
    );
    assert.equal(
      errorText(new InputError('"modwarden status" is bad.'), CHOICE),
      '"modwarden status" is bad.',
    );
  });

  it('comes after every sentence, with nothing behind it that would be copied along', () => {
    const pin = (module) =>
      problemText({ message: 'held', remedy: 'Run', command: ['modwarden', 'enable', module] });
    assert.equal(
      joinProblems([pin('a'), '', problemText({ message: 'it failed', remedy: 'Mend it' }), pin('b')]),
      'it failed. Mend it. held. Run: modwarden enable a ; held. Run: modwarden enable b',
    );
  });
});
