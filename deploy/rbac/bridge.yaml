# All that `hawser bridge` needs. Bound to the service account hawser-bridge in the namespace hawser.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hawser-bridge
rules:
  # patch sets the finalizer and the status. The bridge never creates or deletes an object.
  - apiGroups: [dataflow.cnrm.cloud.google.com]
    resources: [dataflowjobs, dataflowjobs/status, dataflowflextemplatejobs, dataflowflextemplatejobs/status]
    verbs: [patch]
  - apiGroups: [dataproc.cnrm.cloud.google.com]
    resources: [dataprocclusters, dataprocclusters/status]
    verbs: [patch]
  - apiGroups: [compute.cnrm.cloud.google.com]
    resources:
      - computeaddresses
      - computeaddresses/status
      - computebackendservices
      - computebackendservices/status
      - computefirewalls
      - computefirewalls/status
      - computeforwardingrules
      - computeforwardingrules/status
      - computehealthchecks
      - computehealthchecks/status
      - computenetworkendpointgroups
      - computenetworkendpointgroups/status
      - computetargetgrpcproxies
      - computetargetgrpcproxies/status
      - computetargethttpproxies
      - computetargethttpproxies/status
      - computetargethttpsproxies
      - computetargethttpsproxies/status
      - computetargettcpproxies
      - computetargettcpproxies/status
      - computeurlmaps
      - computeurlmaps/status
    verbs: [patch]
  # The managed kinds, and the many of these groups that they can refer to.
  - apiGroups: [compute.cnrm.cloud.google.com, dataflow.cnrm.cloud.google.com, dataproc.cnrm.cloud.google.com]
    resources: ["*"]
    verbs: [get, list, watch]
  # The other kinds that can be referred to.
  - apiGroups:
      - certificatemanager.cnrm.cloud.google.com
      - container.cnrm.cloud.google.com
      - iam.cnrm.cloud.google.com
      - iap.cnrm.cloud.google.com
      - kms.cnrm.cloud.google.com
      - metastore.cnrm.cloud.google.com
      - networksecurity.cnrm.cloud.google.com
      - resourcemanager.cnrm.cloud.google.com
      - storage.cnrm.cloud.google.com
    resources:
      - certificatemanagercertificatemaps
      - certificatemanagercertificates
      - containerclusters
      - containernodepools
      - iamserviceaccounts
      - iapidentityawareproxyclients
      - kmscryptokeys
      - kmskeyrings
      - metastoreservices
      - networksecurityclienttlspolicies
      - networksecurityservertlspolicies
      - projects
      - storagebuckets
    verbs: [list, watch]
  # Whether Config Connector is paused.
  - apiGroups: [core.cnrm.cloud.google.com]
    resources: [configconnectors, configconnectorcontexts]
    verbs: [list, watch]
  # Which namespaces have opted in, which kinds there are, and whether either is being deleted.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hawser-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: hawser-bridge
subjects:
  - kind: ServiceAccount
    namespace: hawser
    name: hawser-bridge
---
# Leader election, in the namespace that --lease-namespace names.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: default
  name: hawser-bridge
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [hawser-bridge]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: default
  name: hawser-bridge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: hawser-bridge
subjects:
  - kind: ServiceAccount
    namespace: hawser
    name: hawser-bridge
