import { those } from '../../../src/api/describe.ts';
import { worded } from '../../../src/rules/naming.ts';
import { orAnnotate } from '../deletion/guard.ts';
import { ANNOTATION, LABEL } from '../../../src/api/names.ts';
import { CRDS, type Crd } from '../../../src/api/resources.ts';
import { CRD_LABEL } from '../../../src/api/crds.ts';
import { type OperatorMap, installersOf } from '../../../src/protection/operators/discover.ts';
import { describeUse, firstObjects, usersOf } from '../../../src/protection/operators/use.ts';
import { factOf, isWellFormedCrd } from '../../../src/protection/operators/facts.ts';
import { firstReason, neededInRelease, operatorGuard } from './guard.ts';
import { hasCore } from '../../../src/protection/operators/guarded.ts';
import { installerOf, installerText } from '../../../src/protection/operators/installer.ts';
import { isCrd } from '../../../src/api/inventory.ts';
import { metadataOf } from '../../../src/rules/cel.ts';
import { uniqueBy } from '../../../src/base/collections.ts';

function isJudged({ facts }: OperatorMap): string {
  const isLetGo = `${metadataOf('annotations', ANNOTATION.allowDeletion)} == 'true'`;
  const isCores = `${metadataOf('labels', LABEL.managedBy)} == 'kyma' || ${metadataOf('labels', CRD_LABEL.key)} == '${CRD_LABEL.value}'`;
  return `!(${isLetGo}${hasCore(facts) ? ` || ${isCores}` : ''})`;
}

export const anyCrdInUse = operatorGuard({
  id: 'crd-in-use',
  summary: 'A CRD is deleted while objects of it exist',
  triggers: [
    {
      covers: isCrd,
      onDiscovered: (map) => [{ on: CRDS, when: isJudged(map) }],
      // This is the one deletion that loses objects at once, and it can wait for an outage to end.
      webhook: { name: 'crds', failClosed: true },
    },
  ],

  async judge(object, map, review) {
    const [{ name }, { change, reader }] = [object.metadata, review];
    if (!isWellFormedCrd(object)) return [];
    const [crd, fact] = [object as Crd, factOf(object)];
    const use = await firstObjects(reader.pages(crd), usersOf(installersOf(fact, map), reader));
    if (use.objects.length > 0) {
      return worded(change, (names) => ({
        message: `deleting the CRD ${name} would delete ${describeUse(use, names)} with it.`,
        remedy: `Delete ${those(use.objects)} first if that is what you want, ${orAnnotate('CRD')}.`,
      }));
    }
    // What is left came with the operator, which needs it while it has users of its other kinds.
    const { objects } = await firstObjects(
      reader.pages(crd),
      async (own) => installerOf(own).tool === 'helm',
    );
    return firstReason(
      uniqueBy(objects, (own) => installerText(installerOf(own))).map(
        (own) => () =>
          neededInRelease(
            own,
            ({ describe }) => `deleting the CRD ${name} would delete ${describe(own)}. That`,
            'CRD',
            map,
            review,
          ),
      ),
    );
  },
});
