# It has no Pod Security label: applying cannot tell a new namespace from one with other pods, which the label could forbid.
apiVersion: v1
kind: Namespace
metadata:
  name: kcp-system
