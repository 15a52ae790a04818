# Written by test/released/record.ts. Do not edit.
modwarden: {}
modwarden --version: {short: -V, value: none}
modwarden --help: {short: -h, value: none}
modwarden serve: {}
modwarden serve argument 1: {choices: [modules, monitors, slo], default: modules}
modwarden serve --kubeconfig: {value: needed}
modwarden serve --namespace: {short: -n, value: needed, default: kcp-system}
modwarden serve --mode: {value: needed, choices: [single-cluster, control-plane], default: single-cluster}
modwarden serve --kyma-selector: {value: needed}
modwarden serve --bind: {value: needed, default: 0.0.0.0}
modwarden serve --port: {value: needed, default: '9443'}
modwarden serve --metrics-port: {value: needed, default: '8080'}
modwarden serve --webhook-url: {value: needed}
modwarden serve --runtime-webhook-url: {value: needed}
modwarden serve --no-webhooks: {value: none}
modwarden serve --tls-dir: {value: needed}
modwarden serve --client-ca: {value: needed}
modwarden serve --shutdown-delay: {value: needed}
modwarden serve --contract: {value: needed}
modwarden serve --allowed-hosts: {value: needed}
modwarden serve --fail-closed: {value: none}
modwarden serve --oci-registry-host: {value: needed}
modwarden serve --modules-repository-subpath: {value: needed}
modwarden serve --oci-registry-cred-secret: {value: needed}
modwarden serve --allow-http: {value: none}
modwarden serve --maintenance-policy: {value: needed}
modwarden serve --min-maintenance-window-size: {value: needed, default: 20m}
modwarden serve --help: {short: -h, value: none}
modwarden manifests: {}
modwarden manifests argument 1: {variadic: true, choices: [modules, monitors, slo], default: modules}
modwarden manifests --image: {value: needed}
modwarden manifests --namespace: {short: -n, value: needed, default: kcp-system}
modwarden manifests --kyma-selector: {value: needed}
modwarden manifests --arg: {value: needed}
modwarden manifests --help: {short: -h, value: none}
modwarden uninstall: {}
modwarden uninstall argument 1: {variadic: true, choices: [modules, monitors, slo], default: modules}
modwarden uninstall --kyma-selector: {value: needed}
modwarden uninstall --yes: {short: -y, value: none}
modwarden uninstall --namespace: {short: -n, value: needed, default: kcp-system}
modwarden uninstall --kubeconfig: {value: needed}
modwarden uninstall --context: {value: needed}
modwarden uninstall --help: {short: -h, value: none}
modwarden sandbox: {}
modwarden sandbox --namespace: {short: -n, value: needed, default: kcp-system}
modwarden sandbox --runtimes: {value: needed}
modwarden sandbox --contract: {value: needed}
modwarden sandbox --oci-registry-host: {value: needed}
modwarden sandbox --modules-repository-subpath: {value: needed}
modwarden sandbox --oci-registry-cred-secret: {value: needed}
modwarden sandbox --allow-http: {value: none}
modwarden sandbox --maintenance-policy: {value: needed}
modwarden sandbox --min-maintenance-window-size: {value: needed, default: 20m}
modwarden sandbox --help: {short: -h, value: none}
modwarden check: {required: [argument 1]}
modwarden check argument 1: {variadic: true}
modwarden check --base: {value: needed}
modwarden check --cluster: {value: none}
modwarden check --fetch: {value: none}
modwarden check --mode: {value: needed, choices: [single-cluster, control-plane], default: single-cluster}
modwarden check --contract: {value: needed}
modwarden check --allowed-hosts: {value: needed}
modwarden check --allow-http: {value: none}
modwarden check --output: {short: -o, value: needed, choices: [text, json, sarif, junit, github], default: text}
modwarden check --fail-on: {value: needed, choices: [warn, deny], default: warn}
modwarden check --namespace: {short: -n, value: needed, default: kcp-system}
modwarden check --kubeconfig: {value: needed}
modwarden check --context: {value: needed}
modwarden check --oci-registry-host: {value: needed}
modwarden check --modules-repository-subpath: {value: needed}
modwarden check --help: {short: -h, value: none}
modwarden diff: {required: [argument 1, argument 2]}
modwarden diff argument 1: {}
modwarden diff argument 2: {}
modwarden diff --allow-replace: {value: none}
modwarden diff --allow-http: {value: none}
modwarden diff --output: {short: -o, value: needed, choices: [text, json, sarif, junit, github], default: text}
modwarden diff --fail-on: {value: needed, choices: [warn, deny], default: deny}
modwarden diff --help: {short: -h, value: none}
modwarden status: {}
modwarden status argument 1: {}
modwarden status --output: {short: -o, value: needed, choices: [text, json], default: text}
modwarden status --kyma: {value: needed}
modwarden status --wait: {value: none}
modwarden status --timeout: {value: needed, default: 5m}
modwarden status --namespace: {short: -n, value: needed, default: kcp-system}
modwarden status --kubeconfig: {value: needed}
modwarden status --context: {value: needed}
modwarden status --help: {short: -h, value: none}
modwarden publish: {}
modwarden publish argument 1: {}
modwarden publish --name: {value: needed}
modwarden publish --version: {value: needed}
modwarden publish --manifest: {value: needed}
modwarden publish --default-cr: {value: needed}
modwarden publish --associated: {value: needed}
modwarden publish --manager-finalizer: {value: needed}
modwarden publish --channel: {value: needed, default: regular}
modwarden publish --replace: {value: none}
modwarden publish --enable: {value: none}
modwarden publish --kyma: {value: needed}
modwarden publish --output: {short: -o, value: needed, choices: [yaml]}
modwarden publish --allow-http: {value: none}
modwarden publish --namespace: {short: -n, value: needed, default: kcp-system}
modwarden publish --kubeconfig: {value: needed}
modwarden publish --context: {value: needed}
modwarden publish --help: {short: -h, value: none}
modwarden enable: {required: [argument 1]}
modwarden enable argument 1: {}
modwarden enable --channel: {value: needed}
modwarden enable --version: {value: needed}
modwarden enable --no-version: {value: none}
modwarden enable --policy: {value: needed, choices: [CreateAndDelete, Ignore]}
modwarden enable --kyma: {value: needed}
modwarden enable --namespace: {short: -n, value: needed, default: kcp-system}
modwarden enable --kubeconfig: {value: needed}
modwarden enable --context: {value: needed}
modwarden enable --help: {short: -h, value: none}
modwarden disable: {required: [argument 1]}
modwarden disable argument 1: {}
modwarden disable --kyma: {value: needed}
modwarden disable --namespace: {short: -n, value: needed, default: kcp-system}
modwarden disable --kubeconfig: {value: needed}
modwarden disable --context: {value: needed}
modwarden disable --help: {short: -h, value: none}
modwarden slo: {}
modwarden slo --help: {short: -h, value: none}
modwarden slo render: {required: [argument 1]}
modwarden slo render argument 1: {variadic: true}
modwarden slo render --format: {value: needed, choices: [prometheusrule, prometheus], default: prometheusrule}
modwarden slo render --namespace: {short: -n, value: needed, default: default}
modwarden slo render --help: {short: -h, value: none}
modwarden guard: {}
modwarden guard --cr: {value: needed}
modwarden guard --namespace: {short: -n, value: needed, default: kyma-system}
modwarden guard --finalizer: {value: needed}
modwarden guard --watch: {value: needed}
modwarden guard --selector: {short: -l, value: needed}
modwarden guard --watch-namespace: {value: needed}
modwarden guard --kubeconfig: {value: needed}
modwarden guard --help: {short: -h, value: none}
