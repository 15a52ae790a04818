import { LRUCache } from 'lru-cache';
import { sha256 } from '../base/hash.ts';
import { toJson } from '../base/json.ts';
import { answerTasks } from '../controller/thread.ts';
import { type CrdValidation, type CrdValidator, crdValidator } from './schema/crd-fit.ts';

// A CRD's objects come a page at a time, and compiling one large schema takes seconds.
const validators = new LRUCache<string, CrdValidator>({ max: 4 });

answerTasks(({ objects, ...how }: CrdValidation) => {
  const key = sha256(toJson(how));
  const validate = validators.get(key) ?? crdValidator(how);
  validators.set(key, validate);
  return objects.map(validate);
});
