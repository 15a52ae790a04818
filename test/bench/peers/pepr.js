// A Pepr module with one rule, which allows every Kyma. It is run in the folder that Pepr is installed in.
import { Server } from 'node:https';
import { createRequire } from 'node:module';

// Pepr has no option for the address.
const listen = Reflect.get(Server.prototype, 'listen');
Server.prototype.listen = function (port) {
  return listen.call(this, port, '127.0.0.1');
};

const { a, Capability, PeprModule } = createRequire(`${process.cwd()}/`)('pepr');
const rules = new Capability({ name: 'bench', description: 'Allows.' });
rules
  .When(a.GenericKind, { group: 'operator.kyma-project.io', version: 'v1beta2', kind: 'Kyma' })
  .IsCreatedOrUpdated()
  .Validate((request) => request.Approve());

const settings = { uuid: 'bench', onError: 'reject', alwaysIgnore: { namespaces: [] } };
new PeprModule({ description: 'bench', pepr: settings }, [rules], { deferStart: true }).start(
  Number(process.env.PORT),
);
