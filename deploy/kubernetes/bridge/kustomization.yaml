# A base for an overlay of your own, which names the image and the settings. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hawser
labels:
  - pairs: {app.kubernetes.io/name: hawser, app.kubernetes.io/component: bridge}
    includeSelectors: true
resources:
  - bridge.yaml
configMapGenerator:
  - name: hawser-bridge
    literals:
      - TEMPORAL_ADDRESS=temporal-frontend.temporal:7233
      - TEMPORAL_NAMESPACE=default
      - BRIDGE_SET=cluster
