// The limits on what Modwarden is asked to install. Each is far above real use, and docs/limits.md states them.

/** kube-prometheus has about 130. */
export const MAX_OBJECTS = 5000;

export const MAX_MODULES = 250;

/** Of a Kyma's list of modules, with their patches. In a control plane, its status has a copy. */
export const MAX_ENTRIES_BYTES = 384 * 1024;

/** Of one template. Each is a watch, and a rule of the webhooks. */
export const MAX_ASSOCIATED_KINDS = 1000;

/** etcd takes 1.5 MiB. The rest is for messages and history, which must always have room. */
export const MAX_RECORD_BYTES = 1.25 * 2 ** 20;
