import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { because } from '../support/messages.ts';
import {
  annotated,
  configMap,
  crd,
  deployment,
  edited,
  KEEP,
  object,
  ownedBy,
  sampleModule,
  secret,
} from '../support/objects.ts';
import { useWorld } from '../support/world.ts';

const ADOPT = { metadata: annotated({ 'modwarden.dev/adopt': 'true' }) };
const managerNamed = (name) => ({
  group: 'apps',
  version: 'v1',
  kind: 'Deployment',
  name,
  namespace: 'kyma-system',
});
const withFields = (...names) => ({
  type: 'object',
  properties: {
    spec: { type: 'object', properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])) },
  },
});

describe("a release that would lose or strand someone's data", () => {
  const world = useWorld();
  const held = (name, ...facts) =>
    world.module(name, 'Warning', { ...because('UpgradeHeld', ...facts), version: '1.0.0' });

  describe('because it is cut short', () => {
    const helper = ({ name }) => deployment(`kyma-system/${name}-helper`, 'a:1');
    const running = (m) => edited(m.manager(), { 'spec.template.spec.serviceAccountName': m.name });
    const CUTS = {
      'before every workload': (m) => [[m.account], undefined, 'no workload'],
      'before the manager that it names': (m) => [
        [m.account, helper(m)],
        managerNamed(m.name),
        'spec.manager',
      ],
      'before the manager, and names the workload that is left': (m) => [
        [m.account, helper(m)],
        managerNamed(`${m.name}-helper`),
        'allow-deletion',
      ],
      "before the manager's ServiceAccount": (m) => [
        [helper(m), running(m)],
        managerNamed(m.name),
        'ServiceAccount',
      ],
    };
    for (const [title, cut] of Object.entries(CUTS)) {
      it(`${title}, is held for as long as a user's object exists`, async () => {
        const module = sampleModule();
        const [crds, whole] = [Object.values(module.crds), [module.account, helper(module), running(module)]];
        await world.publish(module.name, '1.0.0', [...crds, ...whole], {
          manager: managerNamed(module.name),
        });
        await world.list(module.name);
        await world.module(module.name, 'Ready');
        const thing = await world.apply(module.thing('shop/orders'));
        const [rest, manager, fact] = cut(module);
        await world.publish(module.name, '2.0.0', [...crds, ...rest], { manager });
        await held(module.name, fact, 'shop/orders');
        await world.alive(...whole);
        const allow = { metadata: annotated({ 'modwarden.dev/allow-deletion': 'true' }) };
        await (fact === 'allow-deletion' ? world.patch(module.manager(), allow) : world.delete(thing));
        await world.gone(
          ...whole.filter(
            ({ kind, metadata }) => !rest.some((o) => o.kind === kind && o.metadata.name === metadata.name),
          ),
        );
      });
    }

    describe('and no template names the manager,', () => {
      const on = (resource, verb) => (group) => ({
        apiGroups: [group],
        resources: [resource],
        verbs: [verb],
      });
      const anything = () => on('*', '*')('*');
      const ui = ({ name }) => deployment(`kyma-system/${name}-ui`, 'a:1');
      const shipped = (module) => Object.values(module.crds);
      const convertedByUi = ({ name, group }) => {
        const clientConfig = { service: { namespace: 'kyma-system', name } };
        const conversion = {
          strategy: 'Webhook',
          webhook: { conversionReviewVersions: ['v1'], clientConfig },
        };
        const spec = { selector: { app: `${name}-ui` }, ports: [{ port: 443 }] };
        return [
          crd(group, 'Thing', { conversion }),
          object('v1', 'Service', `kyma-system/${name}`, { spec }),
        ];
      };
      const madeByOthers = async (module) => {
        await world.apply(module.crds.thing);
        return [];
      };

      /** Gives a function that publishes the module with these workloads beside its UI. */
      async function publisher(module, rule, crdsOf) {
        const { name, group, account, role } = module;
        const binding = object(role.apiVersion, 'ClusterRoleBinding', name, {
          roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
          subjects: [{ kind: 'ServiceAccount', ...account.metadata }],
        });
        const rest = [
          ...(await crdsOf(module)),
          account,
          { ...role, rules: [rule(group)] },
          binding,
          ui(module),
        ];
        const associatedResources = [{ group, version: 'v1', kind: 'Thing' }];
        return (version, ...workloads) =>
          world.publish(name, version, [...rest, ...workloads], { associatedResources });
      }

      const CASES = {
        "may update a kind's status": [on('things/status', 'update'), shipped],
        'may watch a kind': [on('things', 'watch'), shipped],
        'may do anything': [anything, shipped],
        'may watch a kind that another workload converts': [on('things', 'watch'), convertedByUi],
        'may watch a kind whose CRD is not shipped': [on('things', 'watch'), madeByOthers],
        'may do anything, where no CRD is shipped': [anything, madeByOthers],
      };
      for (const [title, [rule, crdsOf]] of Object.entries(CASES)) {
        it(`is held for a workload that ${title}, and not for one with no rights`, async () => {
          const module = sampleModule();
          const { name } = module;
          const publish = await publisher(module, rule, crdsOf);
          await publish('0.9.0', running(module), helper(module));
          await world.list(name);
          await world.module(name, 'Ready');
          const thing = await world.apply(module.thing('shop/orders'));
          await publish('1.0.0', running(module));
          await world.gone(helper(module));
          await world.module(name, 'Ready', '1.0.0');

          await publish('2.0.0');
          await held(name, `kyma-system/${name},`, 'shop/orders', 'allow-deletion');
          await world.alive(module.manager());
          await world.patch(module.manager(), {
            metadata: annotated({ 'modwarden.dev/allow-deletion': 'true' }),
          });
          await world.module(name, 'Ready', '2.0.0');
          await world.alive(thing);
        });
      }

      for (const [title, kept] of Object.entries({ finishes: 'renamed', 'takes back': 'first' })) {
        it(`is not what a release is taken for that ${title} a half-applied rename`, async () => {
          const module = sampleModule();
          const { name } = module;
          const publish = await publisher(module, anything, shipped);
          const first = running(module);
          const renamed = edited(first, { 'metadata.name': `${name}-new` });
          await publish('1.0.0', first);
          await world.list(name);
          await world.module(name, 'Ready');
          await world.apply(module.thing('shop/orders'));
          const refused = deployment(`kyma-system/${name}-refused`, 'a:1');
          const isRefused = (line) => /^(PATCH|POST) .*-refused/.test(line) && !line.includes('dryRun');
          world.proxy.intercept = (line) => (isRefused(line) ? 500 : undefined);
          await publish('2.0.0', renamed, refused);
          await world.exists(renamed);
          await world.module(name, 'Error');
          await world.alive(first);

          await publish('3.0.0', ...(kept === 'first' ? [first] : [renamed, refused]));
          await eventually(async () =>
            assert.equal((await world.manifest(name)).status.installed.version, '3.0.0'),
          );
          world.proxy.intercept = () => undefined;
          await world.module(name, 'Ready', '3.0.0');
          await world.gone(kept === 'first' ? renamed : first);
        });
      }
    });

    it('is not what a renamed manager, or a dropped helper, is taken for', async () => {
      const module = sampleModule();
      await world.install(module, { add: [helper(module)], manager: managerNamed(module.name) });
      await world.apply(module.thing('shop/orders'));
      await world.release(module, '2.0.0', { manager: managerNamed(module.name) });
      await world.gone(helper(module));
      await world.publish(module.name, '3.0.0', [...Object.values(module.crds), helper(module)], {
        manager: managerNamed(`${module.name}-helper`),
      });
      await world.module(module.name, 'Ready', '3.0.0');
    });
  });

  it("is held where it starts to ship a user's object, until that is annotated, and not for the operator's own", async () => {
    const module = sampleModule();
    await world.install(module);
    const at = (name) => `kyma-system/${module.name}-${name}`;
    await world.apply(
      configMap(at('mine'), { owner: 'user' }),
      configMap(at('made'), {}, ownedBy(await world.get(module.defaultCr))),
      secret(at('password'), { value: 'mine' }),
    );
    const once = secret(
      at('password'),
      { value: 'generated' },
      annotated({ 'modwarden.dev/create-once': 'true' }),
    );
    await world.release(module, '2.0.0', {
      add: [configMap(at('mine'), { owner: 'module' }), configMap(at('made')), once],
    });
    await held(module.name, `1 ConfigMap (${at('mine')})`, 'modwarden.dev/adopt');
    assert.equal((await world.get(configMap(at('mine')))).data.owner, 'user');
    await world.patch(configMap(at('mine')), ADOPT);
    await world.module(module.name, 'Ready', '2.0.0');
    assert.deepEqual(
      [(await world.get(configMap(at('mine')))).data.owner, atob((await world.get(once)).data.value)],
      ['module', 'mine'],
    );
  });

  it("is held where its first default CR has the name of a user's", async () => {
    const module = sampleModule();
    await world.install(module, { data: undefined });
    await world.apply(module.defaultCr);
    await world.release(module, '2.0.0');
    await held(module.name, 'kyma-system/default');
  });

  const WAYS_OUT = {
    'the annotation': ({ live }) => world.patch(live, ADOPT),
    'a patch that leaves the CRD out': ({ name, live: { apiVersion, kind, metadata } }) =>
      world.list({
        name,
        patches: [{ patch: JSON.stringify({ apiVersion, kind, metadata, $patch: 'delete' }) }],
      }),
  };
  for (const [title, take] of Object.entries(WAYS_OUT)) {
    it(`is held where a first install's CRD lacks a stored field, until ${title}`, async () => {
      const { name, group, thing, manager } = sampleModule();
      const live = crd(group, 'Thing', { schema: withFields('size', 'timeout', 'unused') });
      const mine = edited(thing('shop/orders'), { spec: { size: 'large', timeout: '5s' } });
      await world.apply(live, mine);
      // The object breaks another rule first, which must not hide the lost field.
      const schema = edited(withFields('size'), {
        'properties.spec.required': ['size'],
        'properties.spec.properties.size.maxLength': 1,
      });
      await world.publish(name, '1.0.0', [crd(group, 'Thing', { schema }), manager()]);
      await world.list(name);
      await world.module(name, 'Error', because('InstallHeld', 'spec.timeout', 'shop/orders'));
      assert.equal((await world.get(mine)).spec.timeout, '5s');
      await take({ name, live });
      await world.module(name, 'Ready');
    });
  }

  describe('because it drops a conversion webhook', () => {
    const partsOf = ({ name, group }) => {
      const clientConfig = { service: { namespace: 'kyma-system', name } };
      const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
      const version = (id, field) => ({
        name: id,
        served: true,
        storage: id === 'v1',
        schema: { openAPIV3Schema: withFields(field) },
      });
      const versions = [version('v1', 'size'), version('v1alpha1', 'capacity')];
      return {
        converted: crd(group, 'Thing', { versions, conversion }),
        unconverted: crd(group, 'Thing', { versions, conversion: { strategy: 'None' } }),
        service: object('v1', 'Service', `kyma-system/${name}`, {
          spec: { selector: { app: `${name}-converter` }, ports: [{ port: 443 }] },
        }),
        converter: deployment(`kyma-system/${name}-converter`, 'a:1'),
      };
    };
    const DROPS = {
      'with its CRD': [['converter'], 'Service'],
      'and keeps the CRD': [['converted', 'converter'], 'Service'],
      'by dropping the workload behind its Service': [['converted', 'service'], '-converter'],
      'by changing the strategy': [['unconverted', 'service', 'converter'], 'spec.conversion'],
    };
    for (const [title, [left, fact]] of Object.entries(DROPS)) {
      it(`${title}, is held while the CRD has objects`, async () => {
        const module = sampleModule();
        const parts = partsOf(module);
        await world.publish(module.name, '1.0.0', [
          parts.converted,
          parts.service,
          parts.converter,
          module.manager(),
        ]);
        await world.list(module.name);
        await world.module(module.name, 'Ready');
        const thing = await world.apply(module.thing('shop/orders'));
        await world.publish(module.name, '2.0.0', [...left.map((part) => parts[part]), module.manager()]);
        await held(module.name, fact, 'shop/orders');
        await world.delete(thing);
        await world.module(module.name, 'Ready', '2.0.0');
      });
    }

    it('as a removal is, even by force, while a kept object needs the webhook', async () => {
      const module = sampleModule();
      const { converted, service, converter } = partsOf(module);
      const kept = module.thing('kyma-system/kept', KEEP);
      await world.publish(module.name, '1.0.0', [converted, service, converter, module.manager(), kept]);
      await world.list(module.name);
      await world.module(module.name, 'Ready');
      await world.list();
      await world.module(module.name, 'Deleting', because('RemovalBlocked', 'kyma-system/kept'));
      const { toRemove } = await world.blocked(module.name);
      await world.patch(await world.manifest(module.name), {
        metadata: annotated({ 'modwarden.dev/force-removal': 'true' }),
      });
      await world.pass(module.name);
      await world.alive(service, converter, kept);
      for (const { command } of toRemove) await world.shell(command);
      await world.removed(module.name);
    });
  });
});
