# Lets the worker read the values behind secretKeyRef. It is bound nowhere: bind it in each namespace that needs it.
#   kubectl -n NAMESPACE create rolebinding hawser-secrets --clusterrole hawser-secrets --serviceaccount hawser:hawser
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hawser-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
