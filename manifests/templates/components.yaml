{{- range $component, $values := dict "modules" .Values "monitors" .Values.monitors "slo" .Values.slo "protect" .Values.protect }}
{{- /* An upgrade with --reuse-values lacks the keys that its release did not have. */}}
{{- $values = merge (dict) ($values | default dict) (dict "args" list "container" dict "pod" dict "deployment" dict) }}
{{- if dig "enabled" (eq $component "modules") $values }}
{{- range $path, $_ := $.Files.Glob (printf "%s/crds/*.yaml" $component) }}
{{- /* Deleting a CRD deletes its objects, so helm uninstall leaves these as it does the core's. */}}
---
{{ toYaml (merge ($.Files.Get $path | fromYaml) (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")))) }}
{{- end }}
{{- $file := $.Files.Get (printf "%s/install.yaml" $component) }}
{{- range $document := $file | replace "namespace: kcp-system" (printf "namespace: %q" $.Release.Namespace) | splitList "\n---\n" }}
{{- $object := fromYaml $document }}
{{- if eq $object.kind "Deployment" }}
{{- $container := first $object.spec.template.spec.containers }}
{{- $env := concat $container.env ($values.container.env | default list) }}
{{- $image := required "set image to the one that you built with make image" $.Values.image }}
{{- $_ := mergeOverwrite $container $values.container (dict "image" $image "args" (concat $container.args $values.args) "env" $env) }}
{{- $_ = mergeOverwrite $object.spec.template.spec $values.pod }}
{{- $_ = mergeOverwrite $object.spec $values.deployment }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
{{- end }}
