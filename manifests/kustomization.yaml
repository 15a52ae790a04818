apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The CRDs are listed one by one, since `kubectl apply -R -f crds` would stumble over a kustomization among them.
resources:
  - namespace.yaml
  - crds/kymas.operator.kyma-project.io.yaml
  - crds/manifests.operator.kyma-project.io.yaml
  - crds/moduleconfigs.operator.kyma-project.io.yaml
  - crds/modulereleasemetas.operator.kyma-project.io.yaml
  - crds/moduletemplates.operator.kyma-project.io.yaml
  - modules
