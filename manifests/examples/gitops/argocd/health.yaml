# kubectl patch configmap argocd-cm -n argocd --patch-file health.yaml
data:
  resource.customizations.health.operator.kyma-project.io_Kyma: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "waiting for Modwarden to see this change" }
    end
    -- Warning means that something waits for a person, so waiting longer would not help.
    local verdicts = { Ready = "Healthy", Warning = "Degraded", Error = "Degraded" }
    return {
      status = verdicts[status.state or ""] or "Progressing",
      message = (status.lastOperation or {}).operation,
    }
