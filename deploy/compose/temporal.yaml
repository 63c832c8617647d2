# Temporal's dynamic settings for the Compose stack.

# On SQL a search attribute is an alias in the namespace, so this is how soon a new one can be used.
system.namespaceCacheRefreshInterval:
  - value: 1s
frontend.enableServerVersionCheck:
  - value: false
