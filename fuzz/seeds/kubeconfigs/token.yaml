current-context: a
contexts: [{name: a, context: {cluster: a, user: a, namespace: member}}]
clusters: [{name: a, cluster: {server: "https://example.com:6443/k", insecure-skip-tls-verify: true}}]
users: [{name: a, user: {token: hunter2, as-groups: [hunter2], as-user-extra: {a: [hunter2]}}}]
