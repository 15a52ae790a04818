{{- range $document := .Files.Get "modules/install.yaml" | replace "namespace: kcp-system" (printf "namespace: %q" .Release.Namespace) | splitList "\n---\n" }}
{{- $object := fromYaml $document }}
{{- if eq $object.kind "Deployment" }}
{{- $container := first $object.spec.template.spec.containers }}
{{- $env := concat $container.env ($.Values.container.env | default list) }}
{{- $image := required "set image to the one that you built with make image" $.Values.image }}
{{- $_ := mergeOverwrite $container $.Values.container (dict "image" $image "args" (concat $container.args $.Values.args) "env" $env) }}
{{- $_ = mergeOverwrite $object.spec.template.spec $.Values.pod }}
{{- $_ = mergeOverwrite $object.spec $.Values.deployment }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
